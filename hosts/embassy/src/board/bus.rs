//! I2C on two open-drain pins, at under 100 kHz, for a device that does not stretch the clock.

use embassy_futures::yield_now;
use embedded_hal_async::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

use super::{CLOCK, DATA, Pin};

pub struct Bus;

fn set(pin: Pin, is_high: bool) {
    pin.set(is_high);
    cortex_m::asm::delay(80);
}

/// Clocks one bit, and gives the level of the data line. Sending a one leaves that to the device.
fn exchange(bit: bool) -> bool {
    set(CLOCK, false);
    set(DATA, bit);
    set(CLOCK, true);
    DATA.is_high()
}

fn exchange_byte(byte: u8) -> u8 {
    (0..8).rev().fold(0, |read, bit| {
        read << 1 | u8::from(exchange(byte >> bit & 1 != 0))
    })
}

fn send(byte: u8, source: NoAcknowledgeSource) -> Result<(), ErrorKind> {
    exchange_byte(byte);
    match exchange(true) {
        true => Err(ErrorKind::NoAcknowledge(source)),
        false => Ok(()),
    }
}

fn is_read(operation: &Operation<'_>) -> bool {
    matches!(operation, Operation::Read(_))
}

/// Adjacent operations of one kind are one transfer.
async fn transfer(address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
    for group in operations.chunk_by_mut(|a, b| is_read(a) == is_read(b)) {
        // A transfer that was cancelled may have left the device in the middle of a byte.
        if !(0..9).any(|_| exchange(true)) {
            return Err(ErrorKind::Bus);
        }
        set(DATA, false);
        send(
            address << 1 | u8::from(is_read(&group[0])),
            NoAcknowledgeSource::Address,
        )?;
        let mut has_read = false;
        for operation in group {
            match operation {
                Operation::Write(bytes) => {
                    bytes
                        .iter()
                        .try_for_each(|&byte| send(byte, NoAcknowledgeSource::Data))?;
                }
                Operation::Read(bytes) => {
                    for byte in bytes.iter_mut() {
                        // Every byte but the last is acknowledged.
                        if core::mem::replace(&mut has_read, true) {
                            exchange(false);
                        }
                        *byte = exchange_byte(0xff);
                    }
                }
            }
            yield_now().await;
        }
        if has_read {
            exchange(true);
        }
    }
    Ok(())
}

impl ErrorType for Bus {
    type Error = ErrorKind;
}

impl I2c for Bus {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), ErrorKind> {
        let result = transfer(address, operations).await;
        exchange(false);
        set(DATA, true);
        result
    }
}
