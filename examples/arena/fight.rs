//! A hero who walks up to each enemy in turn and strikes it.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::archer::Archer;
use crate::body::{Blow, Body};
use crate::boss::Boss;
use crate::enemy::{Enemy, Style};
use crate::grunt::Grunt;

const SWORD_REACH: f32 = 2.0;

struct Foe {
    name: &'static str,
    body: Body,
    mind: Box<dyn Style>,
    /// What it was last reported to be doing.
    doing: String,
}

impl Foe {
    fn new<S: Style + 'static>(name: &'static str, post: f32, health: u32) -> Self {
        let mut body = Body::new(post, health);
        Self {
            name,
            mind: Box::new(Enemy::<S>::new(&mut body)),
            body,
            doing: String::new(),
        }
    }
}

state_machine! {
    machine Hero(x: &mut f32, foe: &mut Foe) {
        update(dt: Duration);

        state Advancing {
            when foe.body.distance() <= SWORD_REACH => Swinging;
            execute { *x += 2.5 * dt.as_secs_f32() * (foe.body.x - *x).signum(); }
        }
        state Swinging {
            after 600ms => Resting { foe.mind.send(&mut foe.body, Blow { damage: 2 }); }
        }
        state Resting { after 400ms => Advancing; }
    }
}

pub struct Fight {
    hero: Hero,
    hero_x: f32,
    foes: Vec<Foe>,
}

impl Fight {
    pub fn new() -> Self {
        Self {
            hero: Hero::unstarted(),
            hero_x: 0.0,
            foes: vec![
                Foe::new::<Grunt>("grunt", 9.0, 4),
                Foe::new::<Archer>("archer", 16.0, 4),
                Foe::new::<Boss>("boss", 26.0, 12),
            ],
        }
    }

    pub fn is_over(&self) -> bool {
        self.foes.is_empty()
    }

    /// Runs one frame, and says what happened in it.
    pub fn update(&mut self, dt: Duration) -> Vec<String> {
        if let Some(foe) = self.foes.first_mut() {
            self.hero.update(&mut self.hero_x, foe, dt);
        }
        let mut news = Vec::new();
        for foe in &mut self.foes {
            let name = foe.name;
            foe.body.hero_x = self.hero_x;
            foe.mind.update(&mut foe.body, dt);
            for hit in foe.body.hits.drain(..) {
                news.push(format!(
                    "{name}: hits with its {} for {}",
                    hit.name, hit.damage
                ));
            }
            let mut words = vec![foe.mind.state_name()];
            foe.mind.describe(&mut words);
            let doing = words.join(", ");
            if doing != foe.doing {
                news.push(format!("{name}: {doing}"));
                foe.doing = doing;
            }
        }
        self.foes.retain(|foe| !foe.mind.is_finished());
        news
    }
}
