//! Machines that were refused, each mended as its error says.

use crate::support::*;

#[test]
fn a_rule_that_can_hold_looks_in_its_condition_and_takes_on_entry() {
    state_machine! {
        machine Courier(orders: &mut Vec<u32>) {
            when let Some(&order) = orders.last() => Busy(order);
            state Idle;
            state Busy(order: u32) { enter { orders.pop(); log(order); } after 2 frames => Idle; }
        }
    }
    let orders = &mut vec![1, 2, 3];
    let mut courier = Courier::new(orders);
    assert_eq!(each(4, || courier.update(orders)), "3|||2");
    assert_eq!(*orders, [1]);
}

#[test]
fn under_can_send_a_guard_looks_and_the_block_takes() {
    state_machine! {
        #[can_send]
        machine Shop(stock: &mut Vec<u32>) {
            events { Buy }
            state Open { on Buy if let Some(&item) = stock.last() { stock.pop(); log(item); } }
        }
    }
    let stock = &mut vec![7];
    let mut shop = Shop::new(stock);
    assert!(shop.can_send(stock, &ShopEvent::Buy));
    logs(shop.send(stock, ShopEvent::Buy), "7");
    assert!(!shop.can_send(stock, &ShopEvent::Buy));
}

#[test]
fn what_an_action_would_return_goes_in_a_guard() {
    state_machine! {
        machine Door(is_allowed: bool) { events { Push } state Shut { on Push if is_allowed => Open { log("opens"); } } state Open; }
    }
    let mut door = Door::new(false);
    logs(door.send(false, DoorEvent::Push), "");
    logs(door.send(true, DoorEvent::Push), "opens");
}

#[test]
fn an_interlock_fires_once_the_regions_rule_is_a_plain_block() {
    state_machine! {
        machine Oven {
            events { Open }
            parallel Cooking {
                on Open => Safe;
                state Power { exit { log("off"); } }
                state Lamp { on Open { log("lit"); } }
            }
            state Safe;
        }
    }
    logs(Oven::new().send(OvenEvent::Open), "lit off");
}

#[test]
fn or_once_the_regions_work_is_in_an_exit() {
    state_machine! {
        machine Oven {
            events { Open }
            parallel Cooking {
                on Open => Safe;
                state Power { exit { log("off"); } }
                state Lamp { exit { log("lit"); } }
            }
            state Safe;
        }
    }
    logs(Oven::new().send(OvenEvent::Open), "lit off");
}

#[test]
fn a_rule_that_always_loses_may_be_allowed() {
    state_machine! {
        machine Oven {
            events { Open }
            parallel Cooking {
                #[allow(unused)]
                on Open => Safe;
                state Power;
                state Lamp { on Open => Lit; state Dark; state Lit; }
            }
            state Safe;
        }
    }
    let mut oven = Oven::new();
    oven.send(OvenEvent::Open);
    assert_eq!(names(oven.active()), "Cooking Power Lamp Lit");
}

#[test]
fn an_inner_machine_is_given_its_events_its_view_and_a_queue() {
    struct Blow;
    state_machine! {
        machine Shield { events: Blow; view animate(); state Up { defer _; animate { log("block"); } } }
    }
    state_machine! {
        machine Knight {
            events: Blow;
            view animate();
            queue 8;
            state Fighting { machine shield: Shield { events; view animate(); } after 1 frame => Open; }
            state Open { on _ { log("hit"); } }
        }
    }
    let mut knight = Knight::new();
    logs(knight.animate(), "block");
    logs(knight.send(Blow), "");
    logs(knight.update(), "hit");
}
