//! Which files a package has, and which edition they are in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use cargo_metadata::{MetadataCommand, Package};
use toml::{Table, Value};

use super::rustfmt::LATEST_EDITION;
use super::scan::Module;

/// What rustfmt is run with for a file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Environment {
    /// Where the search for `rustfmt.toml` begins.
    pub folder: PathBuf,
    pub edition: String,
}

#[derive(clap::Args)]
pub struct Selection {
    /// Format this package
    #[arg(short, long, value_name = "NAME", conflicts_with_all = ["files", "stdin"])]
    package: Vec<String>,
    /// Format every package of the workspace, and their path dependencies
    #[arg(long, visible_alias = "workspace", conflicts_with_all = ["files", "stdin", "package"])]
    all: bool,
    /// The Cargo.toml of the package or workspace
    #[arg(long, value_name = "PATH", conflicts_with_all = ["files", "stdin"])]
    manifest_path: Option<PathBuf>,
}

/// A file of a crate.
pub struct ModuleFile {
    pub path: PathBuf,
    /// Where the files of its modules are.
    folder: PathBuf,
}

impl Selection {
    /// The first file of each target. As with `cargo fmt`, the packages are by default the one that
    /// holds the current folder, or all in the workspace's own folder.
    pub fn crate_roots(&self) -> anyhow::Result<Vec<(ModuleFile, Environment)>> {
        let mut query = MetadataCommand::new();
        let mut here = std::env::current_dir()?;
        if let Some(manifest) = &self.manifest_path {
            query.manifest_path(manifest);
            here = folder_of(&here.join(manifest));
        }
        let metadata = query.no_deps().exec()?;
        let here = here.canonicalize()?;
        let mut packages = metadata.workspace_packages();
        for name in &self.package {
            let is_known = packages.iter().any(|package| *package.name == *name);
            ensure!(is_known, "the workspace has no package `{name}`");
        }
        let is_at = |manifest: &Path, folder: &Path| {
            folder_of(manifest)
                .canonicalize()
                .is_ok_and(|it| it == folder)
        };
        if !self.package.is_empty() {
            packages.retain(|package| self.package.contains(&package.name));
        } else if !self.all && here != metadata.workspace_root.canonicalize()? {
            let nearest = here.ancestors().find_map(|folder| {
                let mut packages = packages.iter().copied();
                packages.find(|package| is_at(package.manifest_path.as_std_path(), folder))
            });
            packages = nearest.map_or(packages, |package| vec![package]);
        }
        let mut packages = Vec::from_iter(packages.into_iter().cloned());
        if self.all {
            add_path_dependencies(&mut packages)?;
        }
        let targets = packages.iter().flat_map(|package| &package.targets);
        let roots = targets.map(|target| {
            let root = ModuleFile::owning_its_folder(target.src_path.clone().into());
            let environment = Environment {
                folder: root.folder.clone(),
                edition: target.edition.as_str().into(),
            };
            (root, environment)
        });
        Ok(roots.collect())
    }
}

/// As `cargo fmt --all` does, it takes each dependency's whole workspace, and their dependencies in turn.
fn add_path_dependencies(packages: &mut Vec<Package>) -> anyhow::Result<()> {
    let mut next = 0;
    while let Some(package) = packages.get(next) {
        let folders = package.dependencies.iter().flat_map(|it| &it.path);
        for manifest in Vec::from_iter(folders.map(|folder| folder.join("Cargo.toml"))) {
            if manifest.exists() && packages.iter().all(|it| it.manifest_path != manifest) {
                let found = MetadataCommand::new()
                    .manifest_path(manifest)
                    .no_deps()
                    .exec()?;
                let mut members = found.packages;
                members.retain(|member| packages.iter().all(|it| it.id != member.id));
                packages.extend(members);
            }
        }
        next += 1;
    }
    Ok(())
}

impl ModuleFile {
    fn owning_its_folder(path: PathBuf) -> Self {
        Self {
            folder: folder_of(&path),
            path,
        }
    }

    /// The files of `modules`, which this file declares. One that is missing is left to rustc to
    /// report, since a `cfg` may be off or a macro may place it.
    pub fn children(&self, modules: &[Module]) -> Vec<Self> {
        let mut files = Vec::new();
        add_files(modules, &folder_of(&self.path), &self.folder, &mut files);
        files.retain(|file| file.path.is_file());
        files
    }
}

/// A `#[path]` starts at `base`, and a module without one is in `folder`.
fn add_files(modules: &[Module], base: &Path, folder: &Path, files: &mut Vec<ModuleFile>) {
    for module in modules {
        let written = module.paths.iter().map(|path| base.join(path));
        let named = module.has_default_path.then(|| folder.join(&module.name));
        if let Some(inner) = &module.inline {
            for folder in written.chain(named) {
                add_files(inner, &folder, &folder, files);
            }
            continue;
        }
        files.extend(written.map(ModuleFile::owning_its_folder));
        if let Some(folder) = named {
            files.push(ModuleFile::owning_its_folder(folder.join("mod.rs")));
            let path = folder.with_extension("rs");
            files.push(ModuleFile { path, folder });
        }
    }
}

pub fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).into()
}

/// The edition of the package that holds `folder`, or the latest if none does. The manifests are
/// read here, since asking cargo takes longer than formatting a file.
pub fn edition_at(folder: &Path) -> anyhow::Result<String> {
    let Some((folder, package)) = nearest_table(folder, "package")? else {
        return Ok(LATEST_EDITION.into());
    };
    let edition = match package.get("edition") {
        None => return Ok("2015".into()),
        Some(Value::String(edition)) => return Ok(edition.clone()),
        Some(_inherited) => {
            let root = package.get("workspace").and_then(Value::as_str);
            let workspace = nearest_table(&folder.join(root.unwrap_or_default()), "workspace")?;
            workspace.and_then(|(_, it)| Some(it.get("package")?.get("edition")?.as_str()?.into()))
        }
    };
    edition.with_context(|| {
        let folder = folder.display();
        format!("the package in {folder} takes its edition from a workspace that gives none")
    })
}

/// The table of that name in the nearest Cargo.toml that has one, and that manifest's folder.
fn nearest_table(start: &Path, name: &str) -> anyhow::Result<Option<(PathBuf, Value)>> {
    for folder in start.ancestors() {
        let path = folder.join("Cargo.toml");
        if path.is_file() {
            let cannot_read = || format!("cannot read {}", path.display());
            let text = fs::read_to_string(&path).with_context(cannot_read)?;
            let mut manifest: Table = text.parse().with_context(cannot_read)?;
            if let Some(table) = manifest.remove(name) {
                return Ok(Some((folder.into(), table)));
            }
        }
    }
    Ok(None)
}
