//! The size of each machine, and of what the linker keeps for it.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};
use statechart_benches::ROWS;

use crate::Result;
use crate::markdown::{header, line};
use crate::scratch::{Package, Profile, path_dependency};

pub fn report() -> Result<()> {
    let package = Package::new("sizes", &path_dependency("statechart-benches", "."))?;
    header(&[
        "work",
        "contender",
        "machine, bytes",
        "code, bytes",
        "tables, bytes",
    ]);
    // A repeating stream goes to the machines of another row.
    for (index, row) in ROWS
        .iter()
        .enumerate()
        .filter(|(_, row)| !row.name.ends_with("repeating"))
    {
        let (harness_code, harness_tables) = linked(&package, &format!("ROWS[{index}].empty"))?;
        for (position, contender) in row.contenders.iter().enumerate() {
            let start = format!("ROWS[{index}].contenders[{position}].start");
            let (code, tables) = linked(&package, &start)?;
            line(&[
                if position == 0 { row.work } else { "" },
                contender.name,
                &(contender.start)().machine_size().to_string(),
                &(code - harness_code).to_string(),
                &(tables - harness_tables).to_string(),
            ]);
        }
    }
    Ok(())
}

/// The bytes of code and of constant data in a program that holds only what `start` reaches.
fn linked(package: &Package, start: &str) -> Result<(i64, i64)> {
    let main =
        format!("fn main() {{ std::hint::black_box(const {{ statechart_benches::{start} }}); }}");
    package.write("src/main.rs", &main)?;
    package.build(Profile::Release)?;
    let bytes = std::fs::read(package.executable(Profile::Release))?;
    let program = ElfFile64::<Endianness>::parse(bytes.as_slice())
        .map_err(|error| format!("sizes are read from 64-bit ELF programs only: {error}"))?;
    let size = |name: &str| {
        program
            .section_by_name(name)
            .map_or(0, |section| section.size().cast_signed())
    };
    Ok((size(".text"), size(".rodata") + size(".data.rel.ro")))
}
