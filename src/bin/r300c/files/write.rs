//! Writes results so that a run that fails leaves every file as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::is_standard_stream;
use crate::diagnostic::{self, label};
use crate::{WrongUsage, is_closed_pipe};

/// Writes to standard output, or replaces a file in one step.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    write_together(&[(path, bytes)])
}

/// Writes results, and a summary for the user: on standard output, unless a result goes there.
pub fn write_with_summary(results: &[(Option<&Path>, &[u8])], summary: &str) -> Result<()> {
    if results.iter().any(|(path, _)| path.is_none_or(is_standard_stream)) {
        write_together(results).inspect(|()| diagnostic::print(summary))
    } else {
        write_together(&[results, &[(None, summary.as_bytes())]].concat())
    }
}

/// Replaces no file until every result is written.
fn write_together(results: &[(Option<&Path>, &[u8])]) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for &(path, bytes) in results {
        match path.filter(|path| !is_standard_stream(path)) {
            Some(path) if !is_device(path) => {
                staged.push((path, Staged::new(path, bytes).with_context(|| cannot_write(path))?));
            }
            stream => streams.push((stream, bytes)),
        }
    }
    // A reader that has gone is no failure, so the other results are still due.
    let mut closed_pipe = Ok(());
    for (stream, bytes) in streams {
        let written = match stream {
            Some(device) => fs::write(device, bytes).with_context(|| cannot_write(device)),
            None => print(bytes).context("cannot write to standard output"),
        };
        match written {
            Err(error) if is_closed_pipe(&error) => closed_pipe = Err(error),
            other => other?,
        }
    }
    for (path, Staged { content, destination }) in staged {
        content.persist(destination).map_err(io::Error::from).with_context(|| cannot_write(path))?;
    }
    closed_pipe
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}

/// A device or a pipe cannot be renamed over.
fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// A file's new content, on disk beside it. It is deleted if it is dropped.
struct Staged {
    content: TempPath,
    destination: PathBuf,
}

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let destination =
            follow_links(&std::path::absolute(path)?).context("its symbolic links form a loop")?;
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!names_folder && !destination.is_dir(), "it is a folder");
        let folder = destination.parent().filter(|folder| folder.is_dir()).context("no such folder")?;
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        if let Ok(existing) = destination.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(Self { content: file.into_temp_path(), destination })
    }
}

/// The file that a path leads to, even if it does not exist yet, so that a symbolic link survives.
fn follow_links(path: &Path) -> Option<PathBuf> {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).find(|path| !path.is_symlink())
}

/// Refuses an output that would replace one of the files that it is made from.
pub fn check_not_an_input<'a>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    if let Some(output) = output.filter(|path| path.is_file()).and_then(|path| path.canonicalize().ok()) {
        let is_input =
            inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
        ensure!(!is_input, WrongUsage(format!("the output, {}, is also an input", label(output))));
    }
    Ok(())
}
