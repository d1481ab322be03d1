//! What building a machine costs.

use statechart_bench_charts::{Chart, Library};

use crate::Result;
use crate::markdown::{Comparison, best, comparison_header, header, line, verdict};
use crate::scratch::{Cost, Package, Profile, path_dependency};

const BUILD_TARGET: f64 = 1.25;
const SAVING_TARGET: f64 = 3.0;
const SAVED_STATES: usize = 200;
const GROWTH_TARGET: f64 = 12.0;
const GROWTH_SIZES: [usize; 3] = [100, 300, 1000];

/// Only `machine`'s callers are public, so that nothing is compiled that a program would not use.
const CRATE_ROOT: &str = "\
#![allow(dead_code)]
mod machine;
mod trace;

#[inline(never)]
pub fn run(kinds: &[usize]) -> u64 {
    let events: Vec<_> = kinds.iter().map(|&kind| machine::EVENTS[kind]).collect();
    let mut trace = trace::Trace::default();
    let mut machine = machine::start(&mut trace);
    machine::receive(&mut machine, &mut trace, &events);
    machine::outcome(&machine, &trace)
}
";

fn ours() -> Result<Package> {
    let dependency = path_dependency("statechart-runtime", "../statechart-runtime");
    Package::new("statechart", &dependency)
}

fn statig() -> Result<Package> {
    Package::new("statig", "statig = \"*\"")
}

/// Builds the dependencies of a package that is still empty.
fn warmed(package: Package) -> Result<Package> {
    for profile in Profile::BOTH {
        package.build(profile)?;
    }
    Ok(package)
}

fn build_chart(
    package: &Package,
    library: Library,
    chart: &Chart,
    profile: Profile,
) -> Result<Cost> {
    package.write("src/lib.rs", CRATE_ROOT)?;
    package.write("src/trace.rs", include_str!("../../trace.rs"))?;
    package.write("src/machine.rs", &library.module(chart))?;
    package.rebuild(profile)
}

/// Prints a line for each profile. `build` gives our cost, then statig's.
fn beside_statig(
    work: &str,
    target: f64,
    repeats: usize,
    build: impl Fn(Profile) -> Result<(Cost, Cost)>,
) -> Result<()> {
    for profile in Profile::BOTH {
        let seconds = |_| build(profile).map(|(ours, theirs)| (ours.seconds, theirs.seconds));
        let (ours, theirs): (Vec<f64>, Vec<f64>) =
            (0..repeats).map(seconds).collect::<Result<_>>()?;
        Comparison {
            work: &format!("{work}, {}", profile.name()),
            against: "statig",
            ours: &ours,
            theirs: &theirs,
            unit: "s",
            target: Some(target),
        }
        .print();
    }
    Ok(())
}

pub fn large_machine(repeats: usize) -> Result<()> {
    let (ours, statig) = (warmed(ours()?)?, warmed(statig()?)?);
    let chart = Chart::flat(500);
    let work = "building 500 states and 2,000 rules";
    beside_statig(work, BUILD_TARGET, repeats, |profile| {
        Ok((
            build_chart(&ours, Library::Statechart, &chart, profile)?,
            build_chart(&statig, Library::Statig, &chart, profile)?,
        ))
    })
}

pub fn cold(repeats: usize) -> Result<()> {
    let dependency = path_dependency("statechart-runtime", "../statechart-runtime");
    let dependency = dependency.replace(" }", ", default-features = false, features = [\"std\"] }");
    let statig = statig()?;
    comparison_header();
    for (work, target, ours) in [
        ("cold build of the dependency", 2.2, ours()?),
        (
            "the same without `sequence`",
            1.7,
            Package::new("without-sequence", &dependency)?,
        ),
    ] {
        beside_statig(work, target, repeats, |profile| {
            Ok((ours.build_cold(profile)?, statig.build_cold(profile)?))
        })?;
    }
    Ok(())
}

/// 200 states with data and a timer, with or without a function that saves and loads them.
fn saving_crate(is_saved: bool) -> String {
    let state = |n: usize| {
        let next = (n + 1) % SAVED_STATES;
        format!(
            "state S{n} {{ let count: u32 = {n}; on Go if *count > 0 => S{next}; after 3 frames => S0; }}\n"
        )
    };
    let states = String::from_iter((0..SAVED_STATES).map(state));
    let (attribute, reload) = match is_saved {
        true => (
            "#[snapshot]",
            "*machine = serde_json::from_str(&serde_json::to_string(machine).unwrap()).unwrap();",
        ),
        false => ("", ""),
    };
    format!(
        "statechart_runtime::state_machine! {{ {attribute} pub machine Machine {{ events {{ Go }} {states} }} }}
        pub fn run(machine: &mut Machine) {{ machine.update(); machine.send(MachineEvent::Go); {reload} }}"
    )
}

pub fn saving(repeats: usize) -> Result<()> {
    let dependency = path_dependency("statechart-runtime", "../statechart-runtime");
    let dependencies = format!(
        "{dependency}\nserde_json = \"*\"\n[features]\ndefault = [\"statechart-runtime/serde\"]"
    );
    let package = Package::new("saving", &dependencies)?;
    package.build(Profile::Debug)?;
    let seconds = |is_saved| -> Result<f64> {
        package.write("src/lib.rs", &saving_crate(is_saved))?;
        Ok(package.rebuild(Profile::Debug)?.seconds)
    };
    let pairs = (0..repeats).map(|_| Ok((seconds(true)?, seconds(false)?)));
    let (ours, theirs): (Vec<f64>, Vec<f64>) = pairs.collect::<Result<_>>()?;
    Comparison {
        work: "building 200 states with `#[snapshot]` and serde_json, debug",
        against: "the same without",
        ours: &ours,
        theirs: &theirs,
        unit: "s",
        target: Some(SAVING_TARGET),
    }
    .print();
    Ok(())
}

pub fn growth(repeats: usize) -> Result<()> {
    let package = warmed(ours()?)?;
    header(&[
        "building",
        "100 states",
        "300 states",
        "1,000 states",
        "growth",
        "at most",
        "holds",
    ]);
    for (shape, charts) in [
        ("flat", GROWTH_SIZES.map(Chart::flat)),
        ("nested", GROWTH_SIZES.map(Chart::nested)),
    ] {
        for profile in Profile::BOTH {
            let mut costs: [Vec<Cost>; 3] = Default::default();
            for _ in 0..repeats {
                for (chart, costs) in charts.iter().zip(&mut costs) {
                    costs.push(build_chart(&package, Library::Statechart, chart, profile)?);
                }
            }
            let least =
                |of: fn(&Cost) -> f64| costs.each_ref().map(|costs| best(costs.iter().map(of)));
            let work = format!("{shape}, {}", profile.name());
            growth_line(
                &format!("{work}, CPU seconds"),
                least(|cost| cost.seconds),
                2,
            );
            growth_line(&format!("{work}, peak MB"), least(|cost| cost.megabytes), 0);
        }
    }
    Ok(())
}

fn growth_line(work: &str, figures: [f64; 3], decimals: usize) {
    let growth = figures[2] / figures[0];
    let [small, middle, large] = figures.map(|figure| format!("{figure:.decimals$}"));
    let (shown, target) = (format!("{growth:.1}"), GROWTH_TARGET.to_string());
    line(&[
        work,
        &small,
        &middle,
        &large,
        &shown,
        &target,
        verdict(growth, GROWTH_TARGET),
    ]);
}
