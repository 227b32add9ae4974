//! The machine's NVIDIA GPUs.

use camino::Utf8PathBuf;

use crate::Error;

/// The devices in `CUDA_VISIBLE_DEVICES`, which a batch system sets, or else all of the machine's.
pub(crate) fn visible() -> Vec<String> {
    if let Ok(listed) = std::env::var("CUDA_VISIBLE_DEVICES") {
        // CUDA reads the list up to its first invalid entry, such as -1.
        let names = listed.split(',').map(str::trim);
        let valid = names.take_while(|name| !name.is_empty() && !name.starts_with('-'));
        return valid.map(String::from).collect();
    }
    let is_card = |path: &&Utf8PathBuf| path.as_str()["/dev/nvidia".len()..].parse::<u32>().is_ok();
    let cards = device_files().iter().filter(is_card).count();
    (0..cards).map(|number| number.to_string()).collect()
}

/// The files through which NVIDIA's driver is reached. CUDA's numbers need not be those of the files.
pub(crate) fn device_files() -> Vec<Utf8PathBuf> {
    let all = tiltyard_files::entries("/dev".into());
    all.filter(|path| path.as_str().starts_with("/dev/nvidia"))
        .collect()
}

/// Fails unless there are at least `wanted` of the `devices`.
pub(crate) fn require(wanted: usize, devices: &[String]) -> Result<(), Error> {
    match devices.len() {
        there if there < wanted => Err(Error::Settings(format!(
            "a run needs {wanted} GPU(s), and there are {there}; lower `gpus`, or list the devices in CUDA_VISIBLE_DEVICES"
        ))),
        _ => Ok(()),
    }
}
