//! The per-task results, kept in a temporary file, since a large suite's would fill the memory.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom, Write};

use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::ser::{self, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

pub(super) struct Rows(File);

impl Rows {
    pub(super) fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self)
    }

    pub(super) fn push(&mut self, row: &impl Serialize) -> io::Result<()> {
        self.0.seek(SeekFrom::End(0))?;
        self.0.write_all(&serde_json::to_vec(row)?)
    }

    pub(super) fn each<T: DeserializeOwned + 'static>(
        &self,
    ) -> io::Result<impl Iterator<Item = serde_json::Result<T>>> {
        (&self.0).rewind()?;
        Ok(serde_json::Deserializer::from_reader(BufReader::new(&self.0)).into_iter())
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for row in self.each::<Box<RawValue>>().map_err(ser::Error::custom)? {
            list.serialize_element(&row.map_err(ser::Error::custom)?)?;
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::new().map_err(de::Error::custom)?)
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of tasks' results")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(row) = list.next_element::<Box<RawValue>>()? {
            self.push(&row).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}
