//! Chooses the tasks of the next ALU instruction.

use arrayvec::ArrayVec;

use super::Run;
use super::bundle::Context;
use super::tasks::{Node, Stage, Unit};

use crate::layout::{ALPHA, Locator, Place, RGB};
use crate::paired::PairedInstruction;
use crate::program::Channel;
use crate::stats::LOOKUP_LATENCY;
use crate::strategy::Choice;

pub const MAX_WINDOW: usize = 32;

/// How many words of the ready set are looked at, which bounds how far a task can move up.
const REACH: usize = 4;

#[derive(Clone, Copy)]
struct Candidate {
    task: u16,
    unit: Unit,
    score: i32,
    /// Whether the current stage needs it, rather than a later one.
    is_due: bool,
    /// Whether it would wait for lookups that could still be hidden behind other work.
    stalls: bool,
    is_taken: bool,
}

impl Candidate {
    fn task(&self) -> usize {
        self.task.into()
    }
}

type Candidates = ArrayVec<Candidate, MAX_WINDOW>;

impl Run<'_> {
    /// Emits one ALU instruction of `stage`. Fails only if a task does not fit an instruction by itself.
    pub(super) fn emit_pair(&mut self, stage: Stage) -> Option<()> {
        let mut candidates = Candidates::new();
        self.find_candidates(stage, &mut candidates);
        let state = &mut *self.state;
        let at = &Locator { graph: self.graph, places: &self.layout.places, features: self.features };
        let context = &mut Context { at, pool: &mut self.layout.pool, plan: self.plan };
        let (bundle, nodes) = (&mut state.bundle, &state.tasks.nodes);
        bundle.clear();

        let region = self.graph.flow.block((stage >> 16) as u16).region;
        let is_needed_anyway =
            |it: &Candidate| self.graph.flow.block(nodes[it.task()].block).region == region;
        let hides_latency = |it: &Candidate| self.shadow.is_some() && !it.stalls && is_needed_anyway(it);
        // A scalar that nothing waits for is sure to find an idle half later.
        let can_lead = |it: &Candidate| it.unit != Unit::Either || nodes[it.task()].height > 1;
        let first =
            self.shadow.and_then(|_| candidates.iter().position(|it| hides_latency(it) && can_lead(it)));
        let first = first.or_else(|| candidates.iter().position(|it| it.is_due))?;
        candidates[first].is_taken = true;
        let leader = candidates[first];
        let is_flipped =
            leader.unit == Unit::Either && self.plan.flips(Choice::Unit, nodes[leader.task()].op);
        let half = first_half(&leader, &candidates) ^ usize::from(is_flipped);
        bundle.start(&nodes[leader.task()], half, context).then_some(())?;

        let keeps_hiding = self.shadow.is_some()
            && !leader.stalls
            && candidates.iter().filter(|it| hides_latency(it)).count() > 2;
        let units = candidates.iter().filter(|it| !it.is_taken).fold(0, |units, it| units | it.unit.bit());
        let mut offer = |wanted: u8, place: &mut dyn FnMut(&Node) -> bool, is_once: bool| {
            if units & wanted == 0 {
                return false;
            }
            for it in candidates.iter_mut().filter(|it| !(it.is_taken || (it.stalls && keeps_hiding))) {
                it.is_taken = wanted & it.unit.bit() != 0 && place(&nodes[it.task()]);
                if it.is_taken && is_once {
                    return true;
                }
            }
            false
        };
        if leader.unit != Unit::Both {
            if half == ALPHA && !offer(Unit::Rgb.bit(), &mut |node| bundle.start(node, RGB, context), true) {
                offer(Unit::Either.bit(), &mut |node| bundle.start(node, RGB, context), true);
            }
            offer(Unit::Rgb.bit(), &mut |node| bundle.join(node, context), false);
            if bundle.is_idle(ALPHA) {
                offer(
                    Unit::Alpha.bit() | Unit::Either.bit(),
                    &mut |node| bundle.start(node, ALPHA, context),
                    true,
                );
            }
            offer(Unit::Either.bit(), &mut |node| bundle.join(node, context), false);
        }
        candidates.retain(|it| it.is_taken);
        bundle.commit(context, candidates.len() == 1).then_some(())?;
        let pair = bundle.finish(&mut self.layout.places);

        let lines = core::array::from_fn(|at| {
            candidates.get(at).map_or(0, |it| self.graph[nodes[it.task()].op].line)
        });
        self.latest.clear();
        self.latest.extend(candidates.iter().map(|it| u32::from(it.task)));
        for it in &candidates {
            let node = &mut state.tasks.nodes[it.task()];
            let lane = node.lanes.first().and_then(|lane| self.layout.places.channel(node.op.lane(lane)));
            if node.unit == Unit::Either && lane != Some(Channel::W) {
                node.weight.reverse();
            }
            state.progress.issue(&state.tasks, it.task(), 0);
        }
        self.shadow = self.shadow.filter(|_| !candidates.iter().any(|it| it.stalls));
        self.push(PairedInstruction::Alu(pair), lines);
        Some(())
    }

    /// The ready ALU tasks nearest the front that may run now, best first.
    fn find_candidates(&mut self, stage: Stage, candidates: &mut Candidates) {
        self.shadow = self.shadow.filter(|&start| self.code.instructions.len() - start < LOOKUP_LATENCY);
        let (progress, tasks, strategy) = (&self.state.progress, &self.state.tasks, &self.plan.strategy);
        let last_block = self.graph.flow.region_of((stage >> 16) as u16).last;

        let room = progress.scarce_room(strategy.pressure_slack);
        for task in progress.ready(REACH) {
            let (node, state) = (&tasks.nodes[task], &progress.states[task]);
            if node.block > last_block || candidates.len() == strategy.window {
                break;
            }
            if matches!(node.unit, Unit::None | Unit::Texture) || node.not_before > stage {
                continue;
            }
            let is_due = node.stage() == stage;
            let distance = (state.rank as usize - progress.front) as i32;
            let [in_rgb, in_alpha] = room.map_or([0; 2], |room| progress.excess(tasks, task, room));
            // A scalar goes to the RGB unit if the alpha file, with its one channel a register, is the fuller.
            let unit = if in_rgb < in_alpha { Unit::Rgb } else { node.unit };
            let excess = if distance > 0 { in_rgb.min(in_alpha) } else { 0 };
            if excess > 0 && !is_due {
                continue;
            }
            let mut score = strategy.height_weight * node.height - strategy.order_weight * distance;
            score -= strategy.pressure_weight * excess + if is_due { 0 } else { 1 << 24 };
            score -= strategy.height_weight * i32::from(self.needs_nop(node));
            if !strategy.flips.is_empty() {
                let nudge = |choice| 3 * strategy.height_weight * i32::from(self.plan.flips(choice, node.op));
                score += nudge(Choice::Hurry) - nudge(Choice::Delay);
            }
            let stalls = self.shadow.is_some() && state.lookups == self.lookup_blocks;
            candidates.push(Candidate { task: task as u16, unit, score, is_due, stalls, is_taken: false });
            for at in (1..candidates.len()).rev() {
                if candidates[at - 1].score >= score {
                    break;
                }
                candidates.swap(at - 1, at);
            }
        }
    }

    /// Whether `node` has a presubtract of what the previous instruction wrote.
    fn needs_nop(&self, node: &Node) -> bool {
        let places = &self.layout.places;
        let mut is_early = false;
        if node.reads_presubtract {
            self.graph[node.op].for_each_operand(node.lanes, |operand| {
                if let Place::Presubtract { sources, .. } = places[operand.value()].place {
                    is_early |= sources.iter().any(|&source| self.latest.contains(&places[source].task));
                }
            });
        }
        is_early
    }
}

/// The half for the first task. A scalar leaves the RGB unit to others, unless they want the alpha unit more.
fn first_half(leader: &Candidate, candidates: &[Candidate]) -> usize {
    let rival = || candidates.iter().find(|it| matches!(it.unit, Unit::Rgb | Unit::Alpha));
    match leader.unit {
        Unit::Alpha => ALPHA,
        Unit::Either if rival().is_none_or(|rival| rival.unit == Unit::Rgb) => ALPHA,
        _ => RGB,
    }
}
