//! The I2C commands of an SHT4x temperature and humidity sensor.

use embassy_time::Timer;
use embedded_hal_async::i2c::I2c;

const ADDRESS: u8 = 0x44;
const MEASURE: u8 = 0xfd;
const RESET: u8 = 0x94;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// In hundredths of a degree Celsius.
    pub temperature: i16,
    /// In hundredths of a percent.
    pub humidity: i16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SensorError {
    Bus,
    Checksum,
}

pub async fn reset(bus: &mut impl I2c) -> Result<(), SensorError> {
    let written = bus.write(ADDRESS, &[RESET]).await;
    written.map_err(|_| SensorError::Bus)?;
    Timer::after_millis(2).await;
    Ok(())
}

/// Starting this again would throw a measurement away, so it belongs in an `async` block and not in
/// an `await` rule.
pub async fn measure(bus: &mut impl I2c) -> Result<Reading, SensorError> {
    let written = bus.write(ADDRESS, &[MEASURE]).await;
    written.map_err(|_| SensorError::Bus)?;
    Timer::after_millis(10).await;
    let mut bytes = [0; 6];
    let read = bus.read(ADDRESS, &mut bytes).await;
    read.map_err(|_| SensorError::Bus)?;

    let scaled = |word: i32, low: i32, range: i32| (low + range * word / 0xffff) as i16;
    Ok(Reading {
        temperature: scaled(checked(bytes[0], bytes[1], bytes[2])?, -4500, 17500),
        humidity: scaled(checked(bytes[3], bytes[4], bytes[5])?, -600, 12500).clamp(0, 10000),
    })
}

/// The word of two bytes, if their CRC-8 is `checksum`.
fn checked(high: u8, low: u8, checksum: u8) -> Result<i32, SensorError> {
    let shift = |crc: u8, _| crc << 1 ^ if crc & 0x80 == 0 { 0 } else { 0x31 };
    let add = |crc: u8, byte: u8| (0..8).fold(crc ^ byte, shift);
    if add(add(0xff, high), low) != checksum {
        return Err(SensorError::Checksum);
    }
    Ok(u16::from_be_bytes([high, low]).into())
}
