//! The formats that every save goes through.

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    /// With its keys sorted.
    JsonValue,
    Ron,
    Postcard,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Json, Self::JsonValue, Self::Ron, Self::Postcard];

    pub fn save(self, machine: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(machine).unwrap(),
            Self::JsonValue => {
                let mut value = serde_json::to_value(machine).unwrap();
                value.sort_all_objects();
                value.to_string().into()
            }
            Self::Ron => ron::to_string(machine).unwrap().into(),
            Self::Postcard => postcard::to_allocvec(machine).unwrap(),
        }
    }

    pub fn load<M: DeserializeOwned>(self, save: &[u8]) -> Result<M, String> {
        match self {
            Self::Json | Self::JsonValue => {
                serde_json::from_slice(save).map_err(|it| it.to_string())
            }
            Self::Ron => ron::de::from_bytes(save).map_err(|it| it.to_string()),
            Self::Postcard => postcard::from_bytes(save).map_err(|it| it.to_string()),
        }
    }

    pub fn reload<M: DeserializeOwned>(self, machine: &impl Serialize) -> Result<M, String> {
        self.load(&self.save(machine))
    }
}
