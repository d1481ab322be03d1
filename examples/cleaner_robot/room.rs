//! A simulated room and the robot in it. The same seed gives the same run.

use std::fmt;

const PLAN: [&str; 9] = [
    "####################",
    "#........#.........#",
    "#........#.........#",
    "#..................#",
    "#..##..............#",
    "#..##.........###..#",
    "#..................#",
    "#........#.........#",
    "####################",
];
const START: Cell = (1, 1);
const PIECES_OF_TRASH: usize = 10;
/// In cells.
const FAR_ENOUGH: u32 = 8;
const FRAMES_TO_CLEAN: u32 = 3;
/// One step in each direction, clockwise from north.
const HEADINGS: [(isize, isize); 8] = [
    (0, -1),
    (1, -1),
    (1, 0),
    (1, 1),
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
];

/// Column and row.
type Cell = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Motors {
    Off,
    Turning { to: usize },
    Driving,
    Cleaning { frames_left: u32 },
}

/// Commands only set the motors; `tick` moves the robot, and the sensors read the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Robot {
    cell: Cell,
    heading: usize,
    motors: Motors,
    cells_driven: u32,
    trash: Vec<Cell>,
    random: fastrand::Rng,
}

impl Robot {
    /// A robot in the corner of a room that `seed` has littered.
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut trash = Vec::new();
        while trash.len() < PIECES_OF_TRASH {
            let column = random.u8(..PLAN[0].len() as u8);
            let cell = (column.into(), random.u8(..PLAN.len() as u8).into());
            if !is_wall(cell) && cell != START && !trash.contains(&cell) {
                trash.push(cell);
            }
        }
        Self {
            cell: START,
            heading: 2,
            motors: Motors::Off,
            cells_driven: 0,
            trash,
            random,
        }
    }

    /// Lets one frame pass.
    pub fn tick(&mut self) {
        match self.motors {
            Motors::Turning { to } if to == self.heading => self.stop(),
            Motors::Turning { .. } => self.heading = (self.heading + 1) % HEADINGS.len(),
            Motors::Driving if !self.is_blocked() => {
                self.cell = self.ahead();
                self.cells_driven += 1;
            }
            Motors::Cleaning { frames_left: 0 } => {
                self.trash.retain(|&piece| !is_in_reach(self.cell, piece));
                self.stop();
            }
            Motors::Cleaning { frames_left } => {
                self.motors = Motors::Cleaning {
                    frames_left: frames_left - 1,
                };
            }
            Motors::Driving | Motors::Off => {}
        }
    }

    pub fn turn_somewhere(&mut self) {
        self.motors = Motors::Turning {
            to: self.random.u8(..HEADINGS.len() as u8).into(),
        };
    }

    pub fn go_straight(&mut self) {
        self.motors = Motors::Driving;
        self.cells_driven = 0;
    }

    pub fn clean(&mut self) {
        self.motors = Motors::Cleaning {
            frames_left: FRAMES_TO_CLEAN,
        };
    }

    pub fn stop(&mut self) {
        self.motors = Motors::Off;
    }

    /// Whether it has come to rest.
    pub fn is_stable(&self) -> bool {
        self.motors == Motors::Off
    }

    pub fn is_blocked(&self) -> bool {
        is_wall(self.ahead())
    }

    pub fn has_gone_far(&self) -> bool {
        self.cells_driven >= FAR_ENOUGH
    }

    /// Whether trash lies under it or beside it.
    pub fn sees_trash(&self) -> bool {
        self.trash
            .iter()
            .any(|&piece| is_in_reach(self.cell, piece))
    }

    /// Whether the floor within its reach is clean.
    pub fn is_clean(&self) -> bool {
        !self.sees_trash()
    }

    /// The pieces left in the whole room.
    pub fn trash_left(&self) -> usize {
        self.trash.len()
    }

    fn ahead(&self) -> Cell {
        let (right, down) = HEADINGS[self.heading];
        (
            self.cell.0.saturating_add_signed(right),
            self.cell.1.saturating_add_signed(down),
        )
    }
}

fn is_wall((column, row): Cell) -> bool {
    PLAN[row].as_bytes()[column] == b'#'
}

fn is_in_reach(robot: Cell, piece: Cell) -> bool {
    robot.0.abs_diff(piece.0) <= 1 && robot.1.abs_diff(piece.1) <= 1
}

/// Draws the room: `#` is a wall, `*` trash and `R` the robot.
impl fmt::Display for Robot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, line) in PLAN.iter().enumerate() {
            let symbols = line
                .chars()
                .enumerate()
                .map(|(column, plan)| match (column, row) {
                    cell if cell == self.cell => 'R',
                    cell if self.trash.contains(&cell) => '*',
                    _ => plan,
                });
            writeln!(f, "{}", symbols.collect::<String>())?;
        }
        write!(f, "trash left: {}", self.trash_left())
    }
}
