//! The same firmware around the driver written by hand.

#![no_std]
#![no_main]

use embassy_executor::Spawner;
use statechart_embassy::board;
use statechart_embassy::by_hand::run;

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let (mut bus, mut button) = board::start();
    run(&mut bus, &mut button, &mut board::show).await;
}
