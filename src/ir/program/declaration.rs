//! What a program says about its constants, inputs and outputs.

use alloc::vec::Vec;

use super::Channel;

/// The value of a constant register that the user does not supply at draw time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Constant {
    /// Four numbers known at compile time.
    Immediate([f32; 4]),
    /// Four numbers that follow from the driver's state.
    State(StateConstant),
}

/// Immediates are equal if their bits are.
impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Immediate(a), Self::Immediate(b)) => a.map(f32::to_bits) == b.map(f32::to_bits),
            (Self::State(a), Self::State(b)) => a == b,
            _ => false,
        }
    }
}

/// A vector that the compiler asks of the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum StateConstant {
    /// `(1 / width, 1 / height, 0, 1)` of the texture in this unit.
    TexrectFactor(u8),
    /// `real size / (stored size + 0.001)` on each axis of the texture in this unit, and 1 in `w`.
    TexscaleFactor(u8),
    /// The viewport's scale in `xyz`, and 1 in `w`.
    ViewportScale,
    /// The viewport's translation in `xyz`, and 1 in `w`.
    ViewportOffset,
}

impl StateConstant {
    /// The texture unit that it describes, if any.
    pub fn unit(self) -> Option<u8> {
        match self {
            Self::TexrectFactor(unit) | Self::TexscaleFactor(unit) => Some(unit),
            Self::ViewportScale | Self::ViewportOffset => None,
        }
    }

    /// A number that tells it from every other.
    pub(crate) fn number(self) -> u16 {
        u16::from_be_bytes(match self {
            Self::TexrectFactor(unit) => [0, unit],
            Self::TexscaleFactor(unit) => [1, unit],
            Self::ViewportScale => [2, 0],
            Self::ViewportOffset => [3, 0],
        })
    }

    /// The one with this [`number`](Self::number).
    pub(crate) fn numbered(number: u16) -> Self {
        match number.to_be_bytes() {
            [0, unit] => Self::TexrectFactor(unit),
            [1, unit] => Self::TexscaleFactor(unit),
            [2, _] => Self::ViewportScale,
            _ => Self::ViewportOffset,
        }
    }
}

/// What the rasteriser must put in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InputMeaning {
    /// The primary (0) or secondary (1) colour.
    Color(u8),
    /// Which side of the primitive is seen: the program reads 1 in `x` for the front and 0 for the back.
    Face,
    /// A user-defined varying.
    Generic(u8),
    /// A texture coordinate.
    TexCoord(u8),
    /// The position within a point sprite.
    PointCoord,
    /// The fog coordinate, in `x`.
    Fog,
    /// The window position: the program reads `(x, y, depth, 1 / w)`.
    Position,
}

impl InputMeaning {
    /// Which colour, generic or texture coordinate it is, or 0 for the others.
    pub fn number(self) -> u8 {
        match self {
            Self::Color(number) | Self::Generic(number) | Self::TexCoord(number) => number,
            Self::Face | Self::PointCoord | Self::Fog | Self::Position => 0,
        }
    }
}

/// Where an output register goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputBinding {
    /// To this colour target.
    Color(u8),
    /// From this channel to the depth buffer.
    Depth(Channel),
}

/// Something that holds for a whole program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Property {
    /// Colour 0 goes to every bound target, and the other colours go nowhere.
    ColorToAllTargets,
    /// The window position counts rows from the top, not from the bottom. This changes no code: it tells
    /// the driver which viewport scale and offset to supply.
    OriginUpperLeft,
    /// The program reads the face and the position as the rasteriser delivers them. Lowering sets this.
    RawInputs,
}

/// A map kept as a sorted vector, so that it can be refilled without allocating.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table<K, V>(Vec<(K, V)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: PartialEq> Table<u16, V> {
    /// [`get`](Self::get), but quicker where the keys have no gaps.
    #[inline]
    pub fn get_by_index(&self, key: u16) -> Option<&V> {
        let guess = self.0.get(usize::from(key.checked_sub(self.0.first()?.0)?));
        guess.filter(|entry| entry.0 == key).map(|entry| &entry.1).or_else(|| self.get(key))
    }
    /// The key that has `value`, or else the one after the last.
    pub fn place_of(&self, value: &V) -> usize {
        let known = self.0.iter().find(|entry| entry.1 == *value).map(|entry| entry.0.into());
        known.unwrap_or_else(|| self.0.last().map_or(0, |entry| usize::from(entry.0) + 1))
    }
}

impl<K: Ord + Copy, V> Table<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.find(key).ok().map(|at| &self.0[at].1)
    }

    pub fn set(&mut self, key: K, value: V) {
        match self.find(key) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (key, value)),
        }
    }

    /// Sets a key that has no value yet. Returns false if it has another one.
    pub fn agree(&mut self, key: K, value: V) -> bool
    where
        V: PartialEq,
    {
        match self.find(key) {
            Ok(at) => return self.0[at].1 == value,
            Err(at) => self.0.insert(at, (key, value)),
        }
        true
    }

    pub fn copy_from(&mut self, other: &Self)
    where
        V: Clone,
    {
        self.0.truncate(other.0.len());
        let (overlap, rest) = other.0.split_at(self.0.len());
        // Field by field, since cloning a tuple would not reuse a name's storage.
        for (mine, (key, value)) in self.0.iter_mut().zip(overlap) {
            mine.0 = *key;
            mine.1.clone_from(value);
        }
        self.0.extend_from_slice(rest);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> + Clone {
        self.0.iter().map(|(key, value)| (*key, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn find(&self, key: K) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |entry| entry.0)
    }
}
