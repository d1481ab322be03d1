use crate::FRAME;
use crate::body::{Blow, Body};
use crate::boss::{Boss, BossState};
use crate::enemy::{Enemy, EnemyState, Style};
use crate::fight::Fight;
use crate::grunt::Grunt;

/// An enemy that has stood beside the hero for a third of a second.
fn engaged<S: Style>(health: u32) -> (Enemy<S>, Body) {
    let mut body = Body::new(1.0, 12);
    body.health = health;
    let mut enemy = Enemy::new(&mut body);
    for _ in 0..16 {
        enemy.update(&mut body, FRAME);
    }
    (enemy, body)
}

#[test]
fn a_blow_staggers_a_grunt_in_its_wind_up() {
    let (mut grunt, mut body) = engaged::<Grunt>(12);
    grunt.send(&mut body, Blow { damage: 2 });
    assert_eq!((grunt.state(), body.health), (EnemyState::Staggered, 10));
}

#[test]
fn a_blow_glances_off_the_smash_of_an_angry_boss() {
    let (mut boss, mut body) = engaged::<Boss>(8);
    boss.send(&mut body, Blow { damage: 2 });
    assert_eq!((boss.state(), body.health), (EnemyState::Fighting, 8));
}

#[test]
fn a_grunt_curses_when_the_hero_steps_away() {
    let (mut grunt, mut body) = engaged::<Grunt>(12);
    body.hero_x = 5.0;
    for _ in 0..10 {
        grunt.update(&mut body, FRAME);
    }
    let mut words = Vec::new();
    grunt.describe(&mut words);
    assert_eq!((words, body.hits), (vec!["cursing"], vec![]));
}

#[test]
fn the_phase_follows_the_health() {
    let phases = [12, 8, 4].map(|health| {
        let mut body = Body::new(1.0, 12);
        body.health = health;
        Boss::new(&mut body).state()
    });
    assert_eq!(
        phases,
        [
            BossState::CalmIdle,
            BossState::AngryIdle,
            BossState::DesperateAttacking
        ]
    );
}

#[test]
fn the_fight_shows_every_enemy_and_phase_and_ends() {
    let mut fight = Fight::new();
    let news: Vec<_> = (0..1500).flat_map(|_| fight.update(FRAME)).collect();
    assert!(fight.is_over());
    let expected = [
        "grunt: hits with its slash",
        "archer: hits with its arrow",
        "archer: Staggered",
        "boss: Guarding, looking round",
        "boss: Fighting, calm",
        "boss: Fighting, angry",
        "boss: Fighting, desperate",
        "boss: hits with its smash",
        "boss: Dead",
    ];
    for start in expected {
        assert!(
            news.iter().any(|line| line.starts_with(start)),
            "no `{start}` in {news:#?}"
        );
    }
}
