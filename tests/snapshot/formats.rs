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

/// Every format that the manual names. Each is compiled for each type that is saved through this,
/// so only the few machines that hold everything are.
#[derive(Clone, Copy, Debug)]
pub enum AnyFormat {
    Usual(Format),
    Toml,
    Bincode,
    /// With structs as lists.
    MessagePack,
    /// With structs as maps.
    MessagePackNamed,
    Cbor,
}

impl AnyFormat {
    pub const ALL: [Self; 9] = [
        Self::Usual(Format::Json),
        Self::Usual(Format::JsonValue),
        Self::Usual(Format::Ron),
        Self::Usual(Format::Postcard),
        Self::Toml,
        Self::Bincode,
        Self::MessagePack,
        Self::MessagePackNamed,
        Self::Cbor,
    ];

    pub fn save(self, machine: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Usual(format) => format.save(machine),
            Self::Toml => toml::to_string(machine).unwrap().into(),
            Self::Bincode => {
                bincode::serde::encode_to_vec(machine, bincode::config::standard()).unwrap()
            }
            Self::MessagePack => rmp_serde::to_vec(machine).unwrap(),
            Self::MessagePackNamed => rmp_serde::to_vec_named(machine).unwrap(),
            Self::Cbor => {
                let mut save = Vec::new();
                ciborium::into_writer(machine, &mut save).unwrap();
                save
            }
        }
    }

    pub fn load<M: DeserializeOwned>(self, save: &[u8]) -> Result<M, String> {
        match self {
            Self::Usual(format) => format.load(save),
            Self::Toml => toml::from_slice(save).map_err(|it| it.to_string()),
            Self::Bincode => bincode::serde::decode_from_slice(save, bincode::config::standard())
                .map(|(machine, _)| machine)
                .map_err(|it| it.to_string()),
            Self::MessagePack | Self::MessagePackNamed => {
                rmp_serde::from_slice(save).map_err(|it| it.to_string())
            }
            Self::Cbor => ciborium::from_reader(save).map_err(|it| it.to_string()),
        }
    }

    pub fn reload<M: DeserializeOwned>(self, machine: &impl Serialize) -> Result<M, String> {
        self.load(&self.save(machine))
    }
}
