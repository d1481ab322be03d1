//! What an author does to a machine between two releases.

use super::model::{Kind, Machine, Maker, Node, State};

pub fn apply(machine: &mut Machine, maker: &mut Maker) {
    let (count, roll) = (machine.states.len(), maker.random.u8(..40));
    let state = &mut machine.states[maker.random.usize(..count)];
    match roll {
        0 if count < 3 => machine
            .states
            .insert(maker.random.usize(..=count), maker.state()),
        1 if count > 2 => drop(machine.states.remove(maker.random.usize(..count))),
        2 => {
            let old = std::mem::replace(&mut state.name, format!("S{}", maker.id()));
            state
                .aliases
                .extend((maker.random.u8(..4) > 0).then_some(old));
        }
        3 => state.parent = Some(state.parent == Some(true) || maker.random.u8(..4) > 0),
        4 => state.has_children = true,
        5..9 => edit_data(state, maker),
        9..16 => edit_timers(state, maker),
        16..21 => {
            let block = pick_block(&mut state.run, maker, true);
            if let Some(node) = maker.random.choice(block.iter_mut()) {
                node.wording += 1;
                machine.rearrangements += u32::from(node.kind != Kind::Statement);
            }
        }
        _ => {
            machine.rearrangements += 1;
            rearrange(&mut state.run, maker);
        }
    }
}

fn edit_data(state: &mut State, maker: &mut Maker) {
    let at = maker.random.usize(..=state.data.len());
    match (maker.random.u8(..3), state.data.get_mut(at)) {
        (0, Some(_)) => drop(state.data.remove(at)),
        (1, Some(datum)) => {
            let old = std::mem::replace(&mut datum.name, format!("d{}", maker.id()));
            // An alias that is older than a name would excuse the loss of that name.
            datum.aliases.push(old);
            if maker.random.bool() {
                datum.aliases.clear();
            }
        }
        _ => state.data.insert(at, maker.datum()),
    }
}

fn edit_timers(state: &mut State, maker: &mut Maker) {
    let at = maker.random.usize(..=state.timers.len());
    match (maker.random.u8(..6), state.timers.get_mut(at)) {
        (0, Some(_)) => drop(state.timers.remove(at)),
        (1, Some(_)) => state.timers.swap(0, at),
        (2, Some(timer)) => timer.wording += 1,
        (3 | 4, Some(timer)) => timer.frames = maker.frames(),
        _ => state.timers.insert(at, maker.timer()),
    }
}

fn pick_block<'a>(
    block: &'a mut Vec<Node>,
    maker: &mut Maker,
    enters_calls: bool,
) -> &'a mut Vec<Node> {
    let is_open = |&index: &usize| {
        !block[index].blocks.is_empty() && (enters_calls || block[index].kind != Kind::Call)
    };
    let open = Vec::from_iter((0..block.len()).filter(is_open));
    match maker.random.choice(open).filter(|_| maker.random.bool()) {
        Some(index) => pick_block(
            maker.random.choice(block[index].blocks.iter_mut()).unwrap(),
            maker,
            enters_calls,
        ),
        None => block,
    }
}

fn rearrange(run: &mut Vec<Node>, maker: &mut Maker) {
    let roll = maker.random.u8(..12);
    // A named sequence has an outline of its own, so what moves into or out of one is removed and added.
    let block = pick_block(run, maker, roll != 7 && roll != 8);
    let at = maker.random.usize(..=block.len());
    match roll {
        0..3 => drop(block.splice(at..at, maker.step(1))),
        3 => block.insert(at, maker.leaf(Kind::Statement)),
        4 => block.insert(at, maker.leaf(Kind::Finally)),
        _ if at == block.len() => block.push(maker.leaf(Kind::Wait)),
        5 | 6 => drop(block.remove(at)),
        7 | 8 => {
            let node = block.remove(at);
            let block = pick_block(run, maker, false);
            block.insert(maker.random.usize(..=block.len()), node);
        }
        9 | 10 => {
            let end = maker.random.usize(at + 1..=block.len());
            block[at..end].rotate_left(maker.random.usize(..end - at));
        }
        _ => {
            block[at] = Node {
                blocks: vec![vec![block[at].clone()]],
                ..maker.leaf(Kind::For)
            }
        }
    }
}
