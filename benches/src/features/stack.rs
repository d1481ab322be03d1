//! A game under a pause screen, which has an options screen above it.

use crate::trace::Trace;

statechart_runtime::state_machine! {
    machine Ours(trace: &mut Trace) {
        #[derive(Clone, Copy)]
        events { Menu, Back, Act }

        state Playing {
            let score: u64 = 0;
            pause { trace.add(0, *score); }
            resume { trace.flip(0, 101); }
            on Menu => push Paused;
            on Act { *score += 1; }
        }
        state Paused {
            enter { trace.scale(0, 103); }
            exit { trace.fold(0, 107); }
            on Menu => push Options;
            on Back => pop;
            on Act => pop;
        }
        state Options {
            let volume: u64 = 5;
            exit { trace.add(0, *volume); }
            on Act { *volume += 1; }
            on Back => pop;
        }
    }
}

type Event = OursEvent;

#[derive(Clone, Copy)]
enum Scene {
    Playing { score: u64 },
    Paused,
    Options { volume: u64 },
}

struct Twin {
    scenes: [Scene; 3],
    top: usize,
}

impl Twin {
    fn new(_: &mut Trace) -> Self {
        Self {
            scenes: [Scene::Playing { score: 0 }; 3],
            top: 0,
        }
    }

    #[inline]
    fn send(&mut self, trace: &mut Trace, event: Event) {
        match (&mut self.scenes[self.top], event) {
            (Scene::Playing { score }, Event::Menu) => {
                trace.add(0, *score);
                self.push(Scene::Paused);
                trace.scale(0, 103);
            }
            (Scene::Playing { score: count } | Scene::Options { volume: count }, Event::Act) => {
                *count += 1;
            }
            (Scene::Paused, Event::Menu) => self.push(Scene::Options { volume: 5 }),
            (Scene::Paused, Event::Back | Event::Act) => {
                trace.fold(0, 107);
                self.pop(trace);
            }
            (Scene::Options { volume }, Event::Back) => {
                trace.add(0, *volume);
                self.pop(trace);
            }
            _ => {}
        }
    }

    #[inline]
    fn push(&mut self, scene: Scene) {
        self.top += 1;
        self.scenes[self.top] = scene;
    }

    #[inline]
    fn pop(&mut self, trace: &mut Trace) {
        self.top -= 1;
        if let Scene::Playing { .. } = self.scenes[self.top] {
            trace.flip(0, 101);
        }
    }
}

super::contenders!(Menu, Back, Act);
