//! `push`, `pop`, `clear_to` and views.

use crate::support::*;

/// The same game, with `Level` as a child and as a region.
macro_rules! game {
    ($name:ident, $kind:ident) => {
        mod $name {
            use super::*;
            use GameEvent::*;
            use GameState::*;

            state_machine! {
                machine Game {
                    update(keys: &str, dt: Duration);
                    events { Job(u32), Confirmed, Finish, Help, Close }
                    view draw(screen: &mut Vec<String>);
                    view count(total: &mut u32);
                    let updates: u32 = 0;
                    execute { *updates += 1; }
                    exit { log("<root"); }
                    draw { screen.push(format!("root{updates}")); }
                    initial Playing;

                    state Title {
                        enter { log(">Title"); }
                        draw { screen.push("title".into()); }
                        on Job(n) { log(format!("title{n}")); }
                        on Close => Playing;
                    }
                    $kind Playing {
                        let world: Noisy = Noisy("world");
                        pause { log("||Playing"); }
                        resume { log("|>Playing"); }
                        exit { log("<Playing"); }
                        draw { screen.push(world.0.into()); }
                        state Level {
                            let score: u32 = 0;
                            done { log("done"); }
                            pause { log("||Level"); }
                            resume { log("|>Level"); }
                            draw { screen.push(format!("level:{}", in_state!(Level))); }
                            count { *total += *score; }
                            on Confirmed { log("confirmed"); }
                            on Job(n) { log(format!("job{n}")); }
                            state Fighting {
                                execute { *score += 1; log(format!("frame{}", frame!())); }
                                when keys.contains('p') => push Paused;
                                when keys.contains('g') { goto!(push Paused) }
                                after 100ms { log("timer"); }
                                run { wait!(3 frames); log("waited"); }
                                defer Job(1);
                                on Finish => Won { raise!(Help); }
                            }
                            final Won { on Help => push Paused; }
                        }
                        #[allow(unused)]
                        state Weather { execute { assert!(!keys.contains('p'), "a push ends the visit"); } }
                    }
                    #[overlay]
                    state Paused {
                        let menu: Noisy = Noisy("menu");
                        enter { log(format!(">Paused:{}", previous!().unwrap())); }
                        pause { log("||Paused"); }
                        resume { log("|>Paused"); }
                        exit { log("<Paused"); }
                        draw { screen.push(menu.0.into()); }
                        defer Job(2);
                        when keys.contains('p') => pop;
                        when keys.contains('y') => pop { log("yes"); raise!(Confirmed); }
                        when keys.contains('o') => Options;
                        when keys.contains('d') => push Dialog(7);
                    }
                    state Options {
                        draw { screen.push("options".into()); }
                        when keys.contains('p') => pop;
                        when keys.contains('d') => push Dialog(8);
                        when keys.contains('e') => End;
                    }
                    #[overlay]
                    state Dialog(number: u32) {
                        exit { log("<Dialog"); }
                        draw { screen.push(format!("dialog{number}")); }
                        count { *total += *number; }
                        when keys.contains('q') => clear_to Title { log("quit"); }
                        on Close => pop;
                    }
                    final End { enter { log(">End"); } }
                }
            }

            /// A game after one update of 10 ms for each key.
            fn after(keys: &str) -> Game {
                let mut game = Game::new();
                for key in keys.chars() {
                    game.update(&key.to_string(), ms(10));
                }
                quietly(game)
            }

            fn drawn(game: &Game) -> String {
                let mut screen = Vec::new();
                game.draw(&mut screen);
                screen.join(" ")
            }

            #[test]
            fn one_press_pauses_innermost_first_and_the_next_resumes_outermost_first() {
                let mut game = Game::new();
                logs(game.update("p", ms(1)), "frame1 ||Level ||Playing >Paused:Fighting");
                assert_eq!(names(game.active()), "Paused");
                assert!(game.state() == Paused && !game.is_in(Playing));
                logs(game.update("p", ms(1)), "<Paused -menu |>Playing |>Level");
                logs(game.update("g", ms(1)), "frame2 ||Level ||Playing >Paused:Fighting");
            }

            #[test]
            fn a_covered_state_keeps_its_data_timers_frames_and_run() {
                let mut game = after("..p");
                assert_eq!(each(20, || game.update("", ms(1000))).replace('|', ""), "");
                assert_eq!(game.next_deadline(), None);
                game.data_mut::<GameLevelData>().unwrap().score += 10;
                quietly(game.update("p", ms(1000)));
                assert_eq!(game.next_deadline(), Some(ms(70)));
                assert_eq!(each(3, || game.update("", ms(30))), "frame4|frame5 waited|frame6 timer");
                assert_eq!(game.data::<GameLevelData>().unwrap().score, 16);
                assert_eq!(game.data::<GameData>().unwrap().updates, 27);
            }

            #[test]
            fn pop_hands_a_result_to_the_layer_beneath() {
                let mut game = after("p");
                assert!(!game.send(Confirmed).is_handled());
                logs(game.update("y", ms(1)), "<Paused yes -menu |>Playing |>Level confirmed");
            }

            #[test]
            fn an_ordinary_transition_changes_the_top_layer_only() {
                let mut game = after("p");
                logs(game.update("o", ms(1)), "<Paused -menu");
                logs(game.update("p", ms(1)), "|>Playing |>Level");
            }

            #[test]
            fn clear_to_exits_every_layer_top_first_in_one_update() {
                let mut game = after("pd");
                logs(game.update("q", ms(1)), "<Dialog <Paused <Playing quit -menu -world >Title");
                assert_eq!(drawn(&game), "root3 title");
                game.send(Close);
                logs(game.update("", ms(1)), "frame1");
            }

            #[test]
            fn stop_and_a_top_level_final_exit_every_layer() {
                let mut game = after("pd");
                game.stop();
                assert_eq!(logged().replace("-menu -world <root", "<root -menu -world"), "<Dialog <Paused <Playing <root -menu -world");
                assert_eq!(game.state(), Dialog);

                let mut game = after("po");
                assert!(game.update("e", ms(1)).is_finished());
                assert_eq!(logged(), ">End <Playing -world <root");
                assert!(game.data::<GamePlayingData>().is_none());
            }

            #[test]
            fn a_view_draws_the_root_and_the_visible_layers_from_the_bottom_up() {
                assert_eq!(drawn(&after("")), "root0 world level:true");
                assert_eq!(drawn(&after("pd")), "root2 world level:true menu dialog7");
                assert_eq!(drawn(&after("po")), "root2 options");
                assert_eq!(drawn(&after("pod")), "root3 options dialog8");
                assert_eq!(drawn(&Game::unstarted()), "");
                let mut total = 0;
                after(".pd").count(&mut total);
                assert_eq!(total, 2 + 7);
            }

            #[test]
            fn a_covered_layers_deferred_events_wait_and_a_popped_layers_pass_down() {
                let mut game = Game::new();
                assert!(matches!(game.send(Job(1)), Outcome::Deferred));
                game.update("p", ms(1));
                assert!(matches!(game.send(Job(2)), Outcome::Deferred));
                game.update("d", ms(1));
                quietly(game.send(Close));
                logs(game.update("p", ms(1)), "<Paused -menu |>Playing |>Level job2");
                logs(game.send(Finish), "||Level ||Playing >Paused:Won");
                logs(game.update("p", ms(1)), "<Paused -menu |>Playing |>Level done job1");
            }

            #[test]
            fn clear_to_offers_the_deferred_events_of_all_layers() {
                let mut game = Game::new();
                game.send(Job(1));
                game.update("p", ms(1));
                game.send(Job(2));
                game.update("d", ms(1));
                game.update("q", ms(1));
                assert!(logged().ends_with(">Title title1 title2"));
            }

            #[test]
            fn debug_shows_the_covered_layers() {
                let shown = format!("{:?}", after("pd"));
                assert!(shown.starts_with("Game { active: [Dialog], covered: [[Playing, Level, Fighting"), "{shown}");
                assert!(shown.ends_with("], [Paused]] }"), "{shown}");
            }
        }
    };
}

game!(nested, state);
game!(regions, parallel);

state_machine! {
    machine Menus {
        events { Open(Noisy), Close, Jump, Drop, Swap }
        stack 3;
        initial Menu(Noisy("0"));
        on_fault(fault) { log(fault); }
        on_transition(from, to) { log(format!("{from}->{to}")); }
        state Menu(title: Noisy) {
            pause { log(format!("||{}", title.0)); }
            resume { log(format!("|>{}", title.0)); }
            on Open(next) => push Menu(next) { log("open"); }
            on Close => pop { drop(take!(title)); log("close"); }
            on Jump { goto!(push Menu(Noisy("jump"))) }
            on Drop { goto!(pop) }
            on Swap => clear_to Menu(take!(title));
        }
    }
}

fn three_menus() -> Menus {
    let mut menus = Menus::new();
    logs(
        menus.send(MenusEvent::Open(Noisy("1"))),
        "Menu->Menu ||0 open",
    );
    logs(
        menus.send(MenusEvent::Open(Noisy("2"))),
        "Menu->Menu ||1 open",
    );
    menus
}

#[test]
fn a_menu_pushes_itself_and_each_layer_has_its_own_data() {
    let mut menus = three_menus();
    assert_eq!(menus.data::<MenusMenuData>().unwrap().title.0, "2");
    logs(menus.send(MenusEvent::Close), "Menu->Menu -2 close |>1");
    logs(menus.send(MenusEvent::Drop), "Menu->Menu -1 |>0");
}

#[test]
fn past_the_limit_a_push_is_refused_and_nothing_is_lost() {
    let mut menus = three_menus();
    let full = "the stack is full (limit 3)";
    let outcome = logs(menus.send(MenusEvent::Open(Noisy("3"))), full);
    assert!(matches!(
        outcome,
        Outcome::Ignored(MenusEvent::Open(Noisy("3")))
    ));
    assert!(menus.send(MenusEvent::Jump).is_handled());
    let log = logged();
    assert!(log.contains(full) && log.matches("-jump").count() == 1);
    logs(menus.send(MenusEvent::Close), "Menu->Menu -2 close |>1");
}

#[test]
fn the_last_pop_is_refused_and_nothing_is_lost() {
    let mut menus = Menus::new();
    let empty = Fault::StackEmpty.to_string();
    assert!(!logs(menus.send(MenusEvent::Close), &empty).is_handled());
    logs(menus.send(MenusEvent::Drop), &empty);
    assert_eq!(menus.data::<MenusMenuData>().unwrap().title.0, "0");
}

#[test]
fn clear_to_takes_from_the_top_layer() {
    let mut menus = three_menus();
    logs(menus.send(MenusEvent::Swap), "Menu->Menu -1 -0");
    assert_eq!(menus.data::<MenusMenuData>().unwrap().title.0, "2");
    assert!(!menus.send(MenusEvent::Close).is_handled());
}

state_machine! {
    machine Split {
        events { First, Second, Close }
        parallel Both {
            state Left {
                state L1 { on First => push Cover; on Second => L2; }
                state L2;
            }
            state Right {
                state R1 { on First => R2; on Second => push Cover; }
                state R2;
            }
        }
        state Cover { on Close => pop; }
    }
}

#[test]
fn a_push_conflicts_with_every_other_transition() {
    let mut split = Split::new();
    split.send(SplitEvent::First);
    assert_eq!(names(split.active()), "Cover");
    split.send(SplitEvent::Close);
    assert_eq!(names(split.active()), "Both Left L1 Right R1");
    split.send(SplitEvent::Second);
    assert_eq!(names(split.active()), "Both Left L2 Right R1");
}

state_machine! {
    machine Book {
        events { Next, Cover, Close, Resume, Clear, Back }
        stack 3;
        on_transition(from, to) { log(format!("{from}->{to}")); }
        on Cover => push Shelf;
        on Close => pop;
        on Clear => clear_to Index;
        state Reading {
            history Bookmark;
            state One { on Next => Two; }
            state Two { on Next => Shelf; }
        }
        state Shelf { on Resume => Bookmark; }
        state Index { on Back => back; }
    }
}

#[test]
fn history_is_shared_by_the_layers_and_back_after_clear_to_is_the_lowest() {
    use BookEvent::*;
    let mut book = Book::new();
    for event in [Next, Next, Cover, Resume, Close, Resume, Cover, Clear, Back] {
        book.send(event);
    }
    let expected = "One->Two Two->Shelf Shelf->Shelf Shelf->Two Two->Shelf Shelf->Two \
                    Two->Shelf Shelf->Index Index->Reading";
    assert_eq!(logged(), expected);
}
