//! The secret in a served page's address, which keeps other users of the computer out.
//!
//! Each run has its own: a hash of the user's key and the run's public id. A served page has the key,
//! so it can work out the address of the next run on its port. It never sends the key, so a stranger
//! who takes that port in between learns nothing.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

pub struct Secrets {
    pub key: String,
    pub run: String,
    pub of_address: String,
}

impl Secrets {
    pub fn new() -> io::Result<Self> {
        // Without a stored key, an open page only fails to take up the next run.
        let key = stored_key().or_else(|_| random())?;
        let run = random()?;
        let of_address = hexadecimal(&Sha256::digest(format!("{key}{run}"))[..16]);
        Ok(Self {
            key,
            run,
            of_address,
        })
    }
}

pub fn random() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hexadecimal(&bytes))
}

fn stored_key() -> io::Result<String> {
    let folder = env::var_os("CARGO_HOME").map(PathBuf::from);
    let folder = folder.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folder = folder.ok_or(io::ErrorKind::NotFound)?;
    let path = folder.join("statechart-inspector-key");
    if !path.exists() {
        // Only its owner can read a temporary file.
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(random()?.as_bytes())?;
        // Another inspector may have been first.
        let _ = file.persist_noclobber(&path);
    }
    let key = fs::read_to_string(path)?;
    let is_whole = key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_whole
        .then_some(key)
        .ok_or(io::ErrorKind::InvalidData.into())
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
