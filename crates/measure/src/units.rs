//! From a request to the modules that are measured, each with its own tests.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::Error;
use tiltyard_files::At;
use tiltyard_subjects::{
    BuiltSubject, Module, Project, SubjectBuilder, is_project, require_path_from,
};

use crate::Request;

/// What is measured, and where its results go by default.
pub(crate) struct Units {
    /// Code that is not a project's is one module without a folder.
    pub(crate) modules: Vec<Module>,
    /// The folders of all the build's modules.
    pub(crate) module_dirs: Vec<Utf8PathBuf>,
    pub(crate) usual_out: Utf8PathBuf,
}

pub(crate) fn find(request: &Request, builder: SubjectBuilder<'_>) -> Result<Units, Error> {
    let folder = |path: &Utf8PathBuf| Ok::<_, Error>(builder.folder(&real(path)?)?);
    let tests = request.tests.as_ref().map(folder).transpose()?;
    let mut units = match (&request.maven, &request.bin) {
        (Some(coordinate), _) => {
            let mut units = without_project(coordinate, builder.library(coordinate)?);
            if tests.is_none() {
                let published = builder.library_tests(coordinate)?;
                units.modules[0].tests.extend(published);
            }
            units
        }
        (None, Some(bin)) => without_project(bin.as_str(), builder.classes(&real(bin)?)?),
        (None, None) => of_project(
            request.project.as_deref().unwrap_or(".".into()),
            request.fresh,
            builder,
        )?,
    };
    if let Some(tests) = tests {
        // Tests from elsewhere may be about any of the modules.
        let mut all = units.modules.into_iter().reduce(unite).unwrap_or_default();
        all.tests = vec![tests];
        all.excluded_tests.clear();
        all.uncompiled_tests.clear();
        all.encoding = None;
        units.modules = vec![all];
    }
    let mut extra = Vec::new();
    for path in &request.classpath {
        extra.push(real(path)?);
    }
    for coordinate in &request.dependencies {
        extra.extend(builder.dependency(coordinate)?);
    }
    let src = request.src.as_ref().map(folder).transpose()?;
    for module in &mut units.modules {
        // Classes that the user has built may need these too, and not only their tests.
        match request.bin.is_some() {
            true => module.dependencies.extend_from_slice(&extra),
            false => drop(module.test_dependencies.splice(..0, extra.clone())),
        }
        module.sources.splice(..0, src.clone());
        for paths in [
            &mut module.outputs,
            &mut module.dependencies,
            &mut module.test_dependencies,
            &mut module.tests,
        ] {
            paths.retain(|path| path.exists() && path.extension() != Some("pom"));
        }
    }
    Ok(units)
}

fn real(path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    require_path_from(
        &camino::absolute_utf8(path).at(path)?,
        "the working directory",
    )?;
    Ok(path.canonicalize_utf8().at(path)?)
}

fn without_project(name: &str, subject: BuiltSubject) -> Units {
    let module = Module {
        name: name.into(),
        sources: vec![subject.src],
        outputs: vec![subject.jar.unwrap_or(subject.bin)],
        dependencies: subject.classpath[1..].to_vec(),
        ..Module::default()
    };
    Units {
        modules: vec![module],
        module_dirs: Vec::new(),
        usual_out: "tiltyard-measure".into(),
    }
}

fn of_project(dir: &Utf8Path, fresh: bool, builder: SubjectBuilder<'_>) -> Result<Units, Error> {
    let dir = real(dir)?;
    if !is_project(&dir) {
        let problem = "it has no pom.xml and no build.gradle; name a project's folder, or the code with --maven or --bin";
        return Err(Error::input(&dir, problem));
    }
    let project = Project::build(&dir, builder.jdk, fresh, builder.progress)?;
    let modules = Vec::from_iter(project.modules().cloned());
    let Some(first) = modules.first() else {
        return Err(Error::input(
            &dir,
            "its build made no Java class; name a project or module that has some",
        ));
    };
    Ok(Units {
        usual_out: dir
            .join(first.build_dir.file_name().unwrap_or("target"))
            .join("tiltyard"),
        module_dirs: project.module_dirs().map(Utf8Path::to_owned).collect(),
        modules,
    })
}

/// One module with the classes and the libraries of both, and with no folder to run in.
fn unite(one: Module, other: Module) -> Module {
    let both = |mut first: Vec<Utf8PathBuf>, mut second: Vec<Utf8PathBuf>| {
        second.retain(|path| !first.contains(path));
        first.append(&mut second);
        first
    };
    Module {
        name: format!("{}, {}", one.name, other.name),
        sources: both(one.sources, other.sources),
        outputs: both(one.outputs, other.outputs),
        dependencies: both(one.dependencies, other.dependencies),
        test_dependencies: both(one.test_dependencies, other.test_dependencies),
        ..Module::default()
    }
}
