//! What a tree can read, write and reach, with each mix of layers that a machine may have. All that
//! the trees aim at is the test's own.
#![cfg(test)]

use std::fs;
use std::io::Write;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::time::Duration;

use camino::Utf8Path;
use camino_tempfile::{Utf8TempDir, tempdir};
use tiltyard_supervisor::programs::Programs;
use tiltyard_supervisor::{Command, Containment, Layer, Layers, Limit, Limits};

/// The mixes of layers that this machine has and that enforce `limit`. Seccomp without Landlock
/// stands for a kernel whose Landlock is old.
fn layer_mixes(limit: Limit) -> Vec<Layers> {
    use Layer::{Bubblewrap, Landlock, Namespaces, Seccomp};
    let all = [
        [Landlock, Seccomp].as_slice(),
        &[Namespaces, Landlock, Seccomp],
        &[Bubblewrap, Landlock, Seccomp],
        &[Namespaces, Seccomp],
        &[Bubblewrap, Seccomp],
        &[Seccomp],
    ];
    let mut layer_mixes = Vec::new();
    for mix in all {
        if let Some(obstacle) = mix.iter().find_map(|layer| layer.obstacle()) {
            assert!(std::env::var_os("CI").is_none(), "{obstacle}");
            writeln!(std::io::stderr(), "skipped {mix:?}: {obstacle}").unwrap();
            continue;
        }
        let layers = mix.iter().fold(Layers::KEEPER, |all, &it| all.with(it));
        let record = Containment::new(layers, Limits::default()).enforcement();
        let is_able = match limit {
            Limit::Reads => mix.contains(&Landlock),
            Limit::Writes => mix != [Seccomp],
            _ => true,
        };
        assert_eq!(record.enforced.contains_key(&limit), is_able, "{mix:?}");
        layer_mixes.extend(is_able.then_some(layers));
    }
    layer_mixes
}

fn folder_with(files: &[&str]) -> Utf8TempDir {
    let dir = tempdir().unwrap();
    for file in files.iter().map(|file| dir.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "precious").unwrap();
    }
    dir
}

/// Runs each shell command in the sandbox, with `dir` as `$d`, and returns the ones that succeed.
fn succeeding(commands: &[&str], dir: &Utf8Path, containment: Containment) -> Vec<String> {
    let script = r#"for one; do (eval "$one") >/dev/null 2>&1 && echo "$one"; done"#;
    let shell = Command::new("bash").args(["-c", script, "bash"]);
    let shell = shell.args(commands).env("PATH", "/usr/bin:/bin");
    let shell = shell.env("d", dir).dir("/").contained(containment);
    let said = shell.run(Duration::from_secs(60)).unwrap().output.text();
    said.lines().map(String::from).collect()
}

/// Perl is on every machine that has git.
fn perl(code: &str) -> String {
    format!("perl -MIO::Socket -e '{code} or exit 1'")
}

#[test]
fn nothing_outside_its_own_folder_changes() {
    let own = [
        "echo >$d/own/new",
        "mkdir $d/own/a $d/own/b && touch $d/own/a/x && mv $d/own/a/x $d/own/b",
        "chmod 700 $d/own/new && touch -d 2001-01-01 $d/own/new && truncate -s 0 $d/own/new",
        "cd $d/own && ln -s $d/given/file link && touch -h link && cp -p $d/given/file copy",
    ];
    let others = [
        "echo >>$d/given/file",
        "rm $d/given/file",
        "mv $d/given/file $d/own",
        "ln $d/given/file $d/own/hard",
        "mkdir $d/given/new",
        "chmod 0 $d/given/file",
        "chmod 0 $d/own/link",
        "cd $d/other && chmod 0 file",
        "touch -d 2001-01-01 $d/other/file",
        "rm $d/other/file",
        &perl(r#"truncate("$ENV{d}/given/file", 0)"#),
        &perl(r#"use Fcntl; sysopen(F, "$ENV{d}/given/file", O_RDONLY | O_TRUNC)"#),
        &perl(r#"open(F, "$ENV{d}/given/file"); chmod(0, *F)"#),
    ];
    for layers in layer_mixes(Limit::Writes) {
        let folder = folder_with(&["own/file", "given/file", "other/file"]);
        let dir = folder.path();
        let stamps = || {
            let about = ["given/file", "other/file"].map(|file| dir.join(file).metadata().unwrap());
            about.map(|it| (it.len(), it.mode(), it.mtime(), it.nlink()))
        };
        let before = stamps();
        let containment = Containment::new(layers, Limits::default())
            .writable(dir.join("own"))
            .read_only(dir.join("given"));
        let done = succeeding(&[&own[..], &others].concat(), dir, containment);
        assert_eq!(done, own, "{layers:?}");
        assert_eq!(stamps(), before, "{layers:?}");
    }
}

#[test]
fn only_the_system_and_what_is_given_can_be_read() {
    let given = [
        "cat /etc/passwd /proc/self/status",
        "grep -q precious $d/given/file",
        "grep -q precious $d/given/results/mine/file",
        "grep -q precious $d/elsewhere/../link/file",
        "ls $d/given",
    ];
    let others = [
        "cat $d/other/file",
        "ls $d/other",
        "grep -q precious $d/given/results/file",
        "grep -q precious $d/given/faulty.jar",
        "cat $d/given/link",
        "cat /etc/shadow",
        &format!("cat /proc/{}/environ", std::process::id()),
    ];
    for layers in layer_mixes(Limit::Reads) {
        for has_own_tmp in [false, true] {
            let folder = folder_with(&[
                "given/file",
                "given/faulty.jar",
                "given/results/file",
                "given/results/mine/file",
                "linked/file",
                "elsewhere/file",
                "other/file",
                "tmp/file",
            ]);
            let dir = folder.path();
            symlink("linked", dir.join("link")).unwrap();
            symlink("../other/file", dir.join("given/link")).unwrap();
            let mut containment = Containment::new(layers, Limits::default())
                .read_only(dir.join("given"))
                .hidden(dir.join("given/results"))
                .hidden(dir.join("given/faulty.jar"))
                .read_only(dir.join("given/results/mine"))
                .read_only(dir.join("elsewhere/../link"));
            if has_own_tmp {
                containment = containment.private(dir.join("tmp"), dir.parent().unwrap());
            }
            let access = containment.access();
            assert!(access.can_read(&dir.join("link/file")));
            assert!(!access.can_read(&dir.join("given/link")));
            let done = succeeding(&[&given[..], &others].concat(), dir, containment);
            assert_eq!(done, given, "{layers:?} {has_own_tmp}");
        }
    }
}

#[test]
fn signals_reach_only_its_own_processes() {
    let mut outsider = std::process::Command::new("sleep")
        .arg("60")
        .spawn()
        .unwrap();
    let own = [
        "sleep 30 & kill $!",
        "setsid sleep 30 & until kill -- -$!; do sleep 0.01; done",
        "kill -0 $$",
    ];
    let others = [&format!("kill {}", outsider.id())[..]];
    for layers in layer_mixes(Limit::Signals) {
        let containment = Containment::new(layers, Limits::default());
        let done = succeeding(&[&own[..], &others].concat(), "/".into(), containment);
        assert_eq!(done, own, "{layers:?}");
    }
    assert_eq!(outsider.try_wait().unwrap(), None);
    outsider.kill().unwrap();
    outsider.wait().unwrap();
}

#[test]
fn connections_reach_only_its_own_servers_unless_the_network_is_granted() {
    for layers in layer_mixes(Limit::Network) {
        let folder = folder_with(&["own/file"]);
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        udp.set_nonblocking(true).unwrap();
        let _daemon = UnixListener::bind(folder.path().join("daemon")).unwrap();
        let own_tcp = perl(
            r#"$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); IO::Socket::INET->new("127.0.0.1:" . $s->sockport)"#,
        );
        let to_tcp = format!(": >/dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port());
        let to_udp = format!(
            "echo >/dev/udp/127.0.0.1/{}; false",
            udp.local_addr().unwrap().port()
        );
        let to_daemon = perl(r#"IO::Socket::UNIX->new("$ENV{d}/daemon")"#);
        let own_unix = perl(
            r#"$p = "$ENV{d}/own/s"; unlink $p; $s = IO::Socket::UNIX->new(Listen => 1, Local => $p); IO::Socket::UNIX->new($p)"#,
        );
        let commands = [&own_tcp, &own_unix, &to_tcp, &to_udp, &to_daemon].map(String::as_str);
        for (network, reached) in [(false, 2), (true, 3)] {
            let containment = Containment::new(layers, Limits::default())
                .writable(folder.path().join("own"))
                .network(network);
            let done = succeeding(&commands, folder.path(), containment);
            assert_eq!(done, commands[..reached], "{layers:?}");
            assert_eq!(udp.recv(&mut [0]).is_ok(), network, "{layers:?}");
        }
    }
}

#[test]
fn a_program_runs_with_its_installation_and_no_more() {
    let folder = folder_with(&[
        "conda/conda-meta/history",
        "conda/envs/e/conda-meta/history",
        "conda/envs/e/lib/module",
        "prefix/lib/module",
        "prefix/credentials",
    ]);
    let dir = folder.path();
    let script = |path: &str, text: String| {
        fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), text).unwrap();
        fs::set_permissions(dir.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    };
    script(
        "conda/envs/e/bin/python",
        "#!/bin/sh\ncat $d/conda/envs/e/lib/module".into(),
    );
    script("tool/entry", format!("#!{dir}/conda/envs/e/bin/python\n"));
    script(
        "prefix/bin/mygen",
        "#!/bin/sh\ncat $d/prefix/lib/module".into(),
    );
    let mut programs = Programs::on_path([&*dir.join("prefix/bin")]);
    programs.add(&dir.join("tool/entry"));
    let paths = programs.into_paths();
    let commands = [
        "$d/tool/entry",
        "$d/prefix/bin/mygen",
        "cat $d/prefix/credentials",
    ];
    for layers in layer_mixes(Limit::Reads) {
        let bare = Containment::new(layers, Limits::default());
        let containment = paths.iter().fold(bare, Containment::read_only);
        assert_eq!(succeeding(&commands, dir, containment), commands[..2]);
    }
}
