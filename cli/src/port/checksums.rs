//! The last key of a port's manifest, by which a later run knows which files are still as they were written.
//!
//! The manifest's own checksum covers the text before that key. Line ends do not count, since Git may change them.

use std::collections::BTreeMap;

const KEY: &str = ",\n  \"checksums\": ";
const END: &str = "\n}";

/// The checksums that a manifest lists.
pub(super) struct Checksums {
    manifest: String,
    listed: BTreeMap<String, String>,
}

impl Checksums {
    /// There are none if the text is not laid out as it was written.
    pub fn read(name: &str, manifest: &[u8]) -> Self {
        let text = plain(manifest);
        let listed = split(&text).and_then(|(_, listed)| serde_json::from_str(listed).ok());
        Self {
            manifest: name.into(),
            listed: listed.unwrap_or_default(),
        }
    }

    pub fn lists(&self, name: &str) -> bool {
        self.listed.contains_key(name)
    }

    /// Whether this is the content that was written under this name.
    pub fn vouches_for(&self, name: &str, content: &[u8]) -> bool {
        let text = plain(content);
        let covered = if name == self.manifest {
            split(&text).map(|(covered, _)| covered)
        } else {
            Some(&*text)
        };
        covered.is_some_and(|covered| self.listed.get(name) == Some(&checksum(covered)))
    }
}

/// The manifest with its own checksum and those of the other files.
pub(super) fn sealed(name: &str, manifest: &str, others: &[(String, String)]) -> String {
    let covered = manifest
        .trim_end()
        .strip_suffix(END)
        .expect("a manifest is an object with a line for each key");
    let files = others
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_str()))
        .chain([(name, covered)]);
    let listed = files
        .map(|(name, text)| format!("{}: \"{}\"", serde_json::Value::from(name), checksum(text)));
    format!(
        "{covered}{KEY}{{{}}}{END}\n",
        Vec::from_iter(listed).join(", ")
    )
}

/// The text before the key, and the key's value.
fn split(manifest: &str) -> Option<(&str, &str)> {
    manifest.trim_end().strip_suffix(END)?.rsplit_once(KEY)
}

fn plain(content: &[u8]) -> String {
    String::from_utf8_lossy(content).replace("\r\n", "\n")
}

fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}
