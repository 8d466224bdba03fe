//! Builds one ALU instruction out of tasks.

use arrayvec::ArrayVec;

use super::tasks::{Node, Unit};
use crate::graph::{Kind, Op, Operand, Sink, Value, Vector};
use crate::layout::{ALPHA, Locator, Places, Pool, RGB, Reader, RegisterId, Role, Sources};
use crate::paired::{AluOp, Argument, Half, Pair};
use crate::program::{Channel, Mask, Omod};
use crate::strategy::Plan;

/// What one unit does.
#[derive(Clone, Copy)]
struct Work {
    op: AluOp,
    omod: Omod,
    saturate: bool,
    /// `Sink::Free` for any temporary.
    sink: Sink,
    /// Unless its results still float.
    register: Option<RegisterId>,
    lanes: Mask,
    readers: [Reader; 3],
}

/// An instruction under construction. Whatever it holds fits the hardware.
#[derive(Default)]
pub struct Bundle {
    units: [Option<Work>; 2],
    /// The floating values, with the lanes in which they are computed.
    landings: ArrayVec<(Value, Channel), 4>,
    sources: Sources,
    arguments: [Argument; 6],
    /// Whether the sources and the arguments are not those of the units.
    is_stale: bool,
}

/// What a bundle is built from.
pub struct Context<'a> {
    pub at: &'a Locator<'a>,
    pub pool: &'a mut Pool,
    pub plan: &'a Plan,
}

impl Work {
    fn new(op: &Op, alu_op: AluOp, register: Option<RegisterId>) -> Self {
        let sink = if matches!(op.sink, Sink::Kill | Sink::Join(_)) { Sink::Free } else { op.sink };
        let (omod, saturate) = (op.omod, op.saturate);
        Self { op: alu_op, omod, saturate, sink, register, lanes: Mask::NONE, readers: [Reader::EMPTY; 3] }
    }

    #[inline]
    fn read(&mut self, lane: Channel, operands: [Operand; 3], at: &Locator<'_>) -> bool {
        let [a, b, c] = &mut self.readers;
        a.add(lane, operands[0], at) & b.add(lane, operands[1], at) & c.add(lane, operands[2], at)
    }
}

impl Bundle {
    pub fn clear(&mut self) {
        self.units = [None; 2];
        self.landings.clear();
    }

    pub fn is_idle(&self, half: usize) -> bool {
        self.units[half].is_none()
    }

    /// Gives `task` the idle `half`, or both if it needs them.
    pub fn start(&mut self, task: &Node, half: usize, context: &mut Context<'_>) -> bool {
        let at = context.at;
        let op = &at.graph[task.op];
        let first = task.op.lane(task.lanes.first().unwrap_or(Channel::X));
        let floats = at.places.channel(first).is_none();
        let landing = if half == ALPHA { Channel::W } else { Channel::X };
        let channel = |lane| at.places.channel(task.op.lane(lane)).unwrap_or(landing);
        let channels = if floats { landing.into() } else { task.lanes.iter().map(channel).collect() };
        let work = Work { lanes: channels, ..Work::new(op, alu_op(op, at), at.places.register(first)) };
        if context.plan.proven_only
            && self.units.iter().flatten().any(|other| !is_proven_pair(other.sink, work.sink))
        {
            return false;
        }
        let is_first = self.is_idle(RGB) && self.is_idle(ALPHA);
        if op.kind.is_lanewise() {
            let work = self.units[half].insert(work);

            for (reader, arg) in work.readers.iter_mut().zip(arguments(op)) {
                match if floats { Some(arg[first.lane()]) } else { arg.broadcast(task.lanes) } {
                    Some(operand) => reader.fill(channels, operand, at),
                    None => task.lanes.iter().for_each(|lane| _ = reader.add(channel(lane), arg[lane], at)),
                }
            }
        } else {
            // One unit computes, and the other may repeat its result.
            let (main, repeat) = if op.kind == Kind::Dot { (RGB, AluOp::Dp) } else { (ALPHA, AluOp::Sop) };
            let mut works = [Mask::XYZ, Mask::W].map(|half| Work { lanes: channels & half, ..work });
            works[1 - main].op = repeat;
            for position in op.positions {
                let lane = if main == RGB { position } else { Channel::W };
                works[usize::from(lane == Channel::W)].read(lane, op.lane_args(position), at);
            }
            if op.kind == Kind::Dot && op.positions == Mask::XY {
                // Of the two ways to leave out the third term, `alu_op` has chosen one.
                let zero = if work.op == AluOp::D2a { 2..3 } else { 0..2 };
                works[RGB].readers[zero].iter_mut().for_each(|it| _ = it.add(Channel::Z, Operand::ZERO, at));
            }
            self.units[main] = Some(works[main]);
            if task.unit == Unit::Both {
                self.units[1 - main] = Some(works[1 - main]);
            }
        }
        // Layout has seen to it that a task fits by itself, so the first one's sources can wait.
        self.is_stale = true;
        if !is_first && !self.assign_sources(context, false) {
            self.units[half] = None;
            return false;
        }
        if floats {
            self.landings.push((first, landing));
        }
        true
    }

    /// Puts `task` in spare lanes of the RGB unit's operation.
    pub fn join(&mut self, task: &Node, context: &mut Context<'_>) -> bool {
        let at = context.at;
        let (op, Some(host)) = (&at.graph[task.op], &self.units[RGB]) else { return false };
        let is_lanewise =
            matches!(host.op, AluOp::Mad | AluOp::Min | AluOp::Max | AluOp::Cmp | AluOp::Cnd | AluOp::Frc);
        if host.lanes == Mask::XYZ || !is_lanewise || !op.kind.is_lanewise() {
            return false;
        }
        let first = task.op.lane(task.lanes.first().unwrap_or(Channel::X));
        let guest = Work::new(op, alu_op(op, at), at.places.register(first));
        let is_alike = guest.op == host.op || (op.kind == Kind::Mov && host.op != AluOp::Frc);
        if !is_alike || (guest.omod, guest.saturate, guest.sink) != (host.omod, host.saturate, host.sink) {
            return false;
        }
        // The channels of a kill stay in the forms that are known not to give -0.
        if op.sink == Sink::Kill {
            return false;
        }
        let host = *host;
        if task.unit == Unit::Rgb {
            let channel = |lane| at.places.channel(task.op.lane(lane)).unwrap_or(lane);
            let overlaps = task.lanes.iter().any(|lane| host.lanes.contains(channel(lane)));
            return guest.register == host.register
                && !overlaps
                && self.merge(host, op, task.lanes, channel, context);
        }
        let vacant = host.register.map_or(Mask::XYZ, |register| at.places.vacancies(register));
        let landing = (vacant & Mask::XYZ & !host.lanes)
            .iter()
            .find(|&it| self.merge(host, op, task.lanes, |_| it, context));
        self.landings.extend(landing.map(|channel| (first, channel)));
        landing.is_some()
    }

    fn merge(
        &mut self,
        host: Work,
        op: &Op,
        lanes: Mask,
        channel: impl Fn(Channel) -> Channel,
        context: &mut Context<'_>,
    ) -> bool {
        let at = context.at;
        for &form in forms(op, host.op) {
            let mut work = host;
            let fits = lanes.iter().all(|lane| {
                work.lanes |= channel(lane);
                let [a, b, c] = arguments(op).map(|arg| arg[lane]);
                work.read(
                    channel(lane),
                    form.map(|pick| [a, b, c, Operand::ZERO, Operand::UNDEFINED][pick]),
                    at,
                )
            });
            if fits && work.readers.iter().all(|reader| reader.is_native(at.features)) {
                self.units[RGB] = Some(work);
                if self.assign_sources(context, false) {
                    return true;
                }
                self.units[RGB] = Some(host);
            }
        }
        false
    }

    fn assign_sources(&mut self, context: &mut Context<'_>, is_alone: bool) -> bool {
        let mut readers = ArrayVec::<&Reader, 6>::new();
        for work in self.units.iter().flatten() {
            readers.extend(&work.readers);
        }
        // A derivative's operand must be in src0, where only the first reader of each half is sure to go.
        let found = Sources::assign(&readers, &mut self.arguments, context.pool, context.at, is_alone)
            .filter(|_| {
                let works = self.units.iter().flatten().zip(self.arguments.chunks(3));
                works.into_iter().all(|(work, args)| !work.op.is_derivative() || args[0].slot as u8 == 0)
            });
        self.is_stale = found.is_none();
        self.sources = found.unwrap_or_default();
        found.is_some()
    }

    /// Settles the constants that the instruction reads.
    pub fn commit(&mut self, context: &mut Context<'_>, is_alone: bool) -> bool {
        let fits = !self.is_stale || self.assign_sources(context, is_alone);
        context.pool.commit();
        fits
    }

    /// The finished instruction. The values that floated get their places.
    pub fn finish(&self, places: &mut Places) -> Pair {
        let mut pair = Pair::default();
        let mut arguments = self.arguments.chunks(3);
        for (index, half) in [&mut pair.rgb, &mut pair.alpha].into_iter().enumerate() {
            half.sources = self.sources.ports[index].map(|port| port.address());
            half.presubtract = self.sources.presubtract[index].unwrap_or_default();
            let Some(work) = &self.units[index] else { continue };
            *half = Half { op: work.op, omod: work.omod, saturate: work.saturate, ..*half };
            half.arguments.copy_from_slice(arguments.next().unwrap_or(&[Argument::default(); 3]));
            if work.op.is_derivative() {
                half.arguments[2] = half.arguments[0];
            }
            match work.sink {
                _ if work.lanes.is_empty() => {}
                Sink::Color(target) => (half.target, half.output) = (target, work.lanes),
                Sink::Depth => pair.writes_depth = true,
                Sink::Condition(test) => pair.alu_result = work.lanes.first().map(|lane| (lane, test)),
                _ => {
                    half.register = work.register.unwrap_or_else(|| places.new_register(Role::Ordinary));
                    half.write = work.lanes;
                    for &(value, channel) in
                        self.landings.iter().filter(|landing| work.lanes.contains(landing.1))
                    {
                        places.put(value, half.register, channel);
                    }
                }
            }
        }
        pair.is_output = pair.writes_depth || !(pair.rgb.output | pair.alpha.output).is_empty();
        pair
    }
}

/// Cards have been given a colour write only beside one to the same target.
fn is_proven_pair(a: Sink, b: Sink) -> bool {
    a == b || !matches!((a, b), (Sink::Color(_), _) | (_, Sink::Color(_)))
}

fn alu_op(op: &Op, at: &Locator<'_>) -> AluOp {
    match op.kind {
        Kind::Min => AluOp::Min,
        Kind::Max => AluOp::Max,
        Kind::Cmp => AluOp::Cmp,
        Kind::Cnd => AluOp::Cnd,
        Kind::Frc => AluOp::Frc,
        Kind::Ddx => AluOp::Mdh,
        Kind::Ddy => AluOp::Mdv,
        Kind::Dot if op.positions == Mask::XYZW => AluOp::Dp4,
        Kind::Dot if op.args[2][Channel::Z] != Operand::UNDEFINED => AluOp::D2a,
        Kind::Dot if op.positions == Mask::XY && !at.features.any_swizzle => AluOp::D2a,
        Kind::Dot => AluOp::Dp3,
        Kind::Ex2 => AluOp::Ex2,
        Kind::Lg2 => AluOp::Lg2,
        Kind::Rcp => AluOp::Rcp,
        Kind::Rsq => AluOp::Rsq,
        Kind::Sin => AluOp::Sin,
        Kind::Cos => AluOp::Cos,
        _ => AluOp::Mad,
    }
}

/// A, B and C of a lanewise op.
#[inline]
fn arguments(op: &Op) -> [&Vector; 3] {
    let [a, b, c] = &op.args;
    match op.kind {
        Kind::Mov => [a, &Vector::ONE, &Vector::ZERO],
        Kind::Cmp => [c, b, a],
        _ => [a, b, c],
    }
}

/// The ways in which `op` can be written as a `host`: picks among its A, B and C, then 0, then "anything".
fn forms(op: &Op, host: AluOp) -> &'static [[usize; 3]] {
    match (op.kind, host) {
        (Kind::Mov, AluOp::Mad) => &[[0, 1, 2], [1, 0, 2], [3, 3, 0]],
        (Kind::Mov, _) => &[[0, 0, 4]],
        (Kind::Mad, _) if op.is_sum() => &[[0, 1, 2], [2, 1, 0], [1, 0, 2], [1, 2, 0]],
        (Kind::Mad | Kind::Min | Kind::Max, _) => &[[0, 1, 2], [1, 0, 2]],
        _ => &[[0, 1, 2]],
    }
}
