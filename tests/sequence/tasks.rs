//! The task list.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use statechart_runtime::{LocalTasks, Sequence, TaskId, TaskList, Tasks, sequence};

use crate::support::{Noisy, TICK, log, logged};

/// Logs its name on each of `updates` updates, and `name!` if it is cancelled.
fn chatter<C>(name: &'static str, updates: u32) -> impl Sequence<C> + Send + Sync + use<C> {
    sequence!(|_: &mut C| {
        finally!({
            if cancelled!() {
                log(format!("{name}!"));
            }
        });
        for _ in 1..updates {
            log(name);
            wait!(1 frame);
        }
        log(name);
    })
}

fn update(tasks: &mut Tasks<()>) -> String {
    tasks.update(&mut (), TICK);
    logged()
}

#[test]
fn tasks_run_in_the_order_spawned_and_are_dropped_when_they_end() {
    let mut tasks = Tasks::new();
    assert!(tasks.is_empty());
    let capture = Noisy("b");
    let a = tasks.spawn(chatter("a", 3));
    let b = tasks.spawn(sequence!(|_: &mut ()| capture.touch()));
    tasks.spawn(chatter("c", 2));
    assert_eq!((tasks.len(), logged()), (3, String::new()));
    assert_eq!(update(&mut tasks), "a b -b c");
    assert!(tasks.contains(a) && !tasks.contains(b));
    tasks.spawn(chatter("d", 1));
    assert_eq!(update(&mut tasks), "a c d");
    assert_eq!(tasks.len(), 1);
    assert_eq!(update(&mut tasks), "a");
    assert!(tasks.is_empty());
}

#[test]
fn a_cancelled_task_counts_until_its_clean_up_starts_the_next_update() {
    let mut tasks = Tasks::default();
    tasks.spawn(chatter("a", 9));
    let b = tasks.spawn(chatter("b", 9));
    update(&mut tasks);
    assert!(tasks.cancel(b));
    assert!(!tasks.cancel(b));
    assert_eq!(
        (tasks.len(), tasks.contains(b), logged()),
        (2, true, String::new())
    );
    assert_eq!(update(&mut tasks), "b! a");
    assert_eq!((tasks.len(), tasks.contains(b)), (1, false));

    tasks.spawn(chatter("unstarted", 9));
    tasks.cancel_all();
    tasks.spawn(chatter("c", 1));
    assert_eq!(update(&mut tasks), "a! c");
    assert!(tasks.is_empty());
}

#[test]
fn a_stale_id_names_no_other_task() {
    let mut tasks = Tasks::new();
    let stale = tasks.spawn(chatter("a", 1));
    update(&mut tasks);
    assert_ne!(tasks.spawn(chatter("b", 1)), stale);
    assert!(!tasks.contains(stale) && !tasks.cancel(stale));
    assert_eq!(update(&mut tasks), "b");
}

#[derive(Default)]
struct World {
    tasks: Tasks<World>,
    ids: Vec<TaskId>,
}

impl World {
    fn spawn(&mut self, task: impl Sequence<Self> + Send + Sync + 'static) {
        let id = self.tasks.spawn(task);
        self.ids.push(id);
    }

    fn update(&mut self) -> String {
        Tasks::update_in(self, TICK, |world| &mut world.tasks);
        logged()
    }
}

#[test]
fn a_running_task_spawns_and_cancels() {
    let mut world = World::default();
    world.spawn(chatter("before", 9));
    world.spawn(sequence!(|world: &mut World| {
        finally!({ world.spawn(chatter("heir", 1)) });
        wait!(1 frame);
        log(world.tasks.len());
        assert!(world.tasks.contains(world.ids[1]));
        world.tasks.cancel_all();
        world.spawn(chatter("child", 1));
        wait!(1 frame);
        log("unreached");
    }));
    world.spawn(chatter("after", 9));
    assert_eq!(world.update(), "before after");
    assert_eq!(world.update(), "before 3");
    assert_eq!(world.tasks.len(), 4);
    assert_eq!(world.update(), "before! after! child");
    assert_eq!(world.update(), "heir");
    assert!(world.tasks.is_empty());
}

#[test]
fn a_task_may_replace_or_update_its_own_list() {
    let mut world = World::default();
    world.spawn(chatter("a", 1));
    world.spawn(sequence!(|world: &mut World| {
        let inner = world.update();
        log(format!("({inner})"));
        wait!(1 frame);
        world.tasks = Tasks::new();
        wait!(1 frame);
    }));
    world.spawn(chatter("b", 9));
    assert_eq!(world.update(), "(a b) b");
    assert_eq!(world.update(), "");
    assert!(world.tasks.is_empty());
}

#[test]
fn a_task_that_panics_leaves_the_others() {
    let mut tasks = Tasks::new();
    tasks.spawn(chatter("a", 2));
    let broken = tasks.spawn(sequence!(|_: &mut ()| panic!("broken")));
    tasks.spawn(chatter("b", 1));
    assert!(catch_unwind(AssertUnwindSafe(|| update(&mut tasks))).is_err());
    assert_eq!((tasks.len(), tasks.contains(broken)), (2, false));
    assert_eq!(update(&mut tasks), "a a b");
    assert!(tasks.is_empty());
}

#[test]
fn tasks_are_send_and_sync_and_local_tasks_take_anything() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    assert!(shareable(Tasks::<Rc<u8>>::new()).is_empty());
    let mut tasks = LocalTasks::new();
    let shared = Rc::new(5);
    tasks.spawn(sequence!(|total: &mut u32| *total += *shared));
    let mut total = 0;
    tasks.update(&mut total, TICK);
    assert_eq!(total, 5);
}

#[test]
fn boxed_tasks_serve_a_borrowed_context() {
    struct Stage<'a>(&'a mut u32);
    let mut tasks: TaskList<dyn for<'a> Sequence<Stage<'a>>> = TaskList::new();
    tasks.spawn_boxed(Box::new(sequence!(|stage: &mut Stage| {
        *stage.0 = 1;
        wait!(1 frame);
        *stage.0 = 2;
    })));
    for expected in [1, 2] {
        let mut value = 0;
        tasks.update(&mut Stage(&mut value), TICK);
        assert_eq!(value, expected);
    }
}
