//! Checks how much text an xls file's cells would hold. Ten bytes can point to a string of 32,767 characters, and the
//! reader makes a copy for each cell before anything can be counted. The records are those of [MS-XLS].

use std::io::{Cursor, Read};

use super::refusals::{damaged, too_large_a_workbook};
use crate::error::Error;
use crate::import::MAX_BYTES;

const BOUND_SHEET: u16 = 0x0085;
const BEGINNING: u16 = 0x0809;
const END: u16 = 0x000A;
const SHARED_STRINGS: u16 = 0x00FC;
const CONTINUE: u16 = 0x003C;
const SHARED_STRING_CELL: u16 = 0x00FD;

const WIDE: u8 = 1;
const PHONETIC: u8 = 4;
const RICH: u8 = 8;

pub fn check(file: &[u8]) -> Result<(), Error> {
    let (mut container, mut stream) = (cfb::CompoundFile::open(Cursor::new(file)).map_err(damaged)?, Vec::new());
    let book = container.open_stream("Workbook").or_else(|_| container.open_stream("Book")).map_err(damaged)?;
    book.take(MAX_BYTES as u64).read_to_end(&mut stream).map_err(damaged)?;
    if text_bytes(&stream, 2 * MAX_BYTES).is_some() { Ok(()) } else { Err(too_large_a_workbook()) }
}

/// Gives none past the limit. Several sheets may point to the same records, so those count too.
fn text_bytes(stream: &[u8], limit: usize) -> Option<usize> {
    let (mut sheets, mut lengths) = (Vec::new(), Vec::new());
    let mut globals = records(stream).take_while(|(kind, _)| *kind != END).peekable();
    while let Some((kind, data)) = globals.next() {
        if kind == BOUND_SHEET {
            sheets.extend(number::<4>(data, 0));
        } else if kind == SHARED_STRINGS {
            let more = std::iter::from_fn(|| globals.next_if(|(kind, _)| *kind == CONTINUE)).map(|(_, data)| data);
            let mut table = StringTable { data: data.get(8..).unwrap_or_default(), more };
            lengths = std::iter::from_fn(|| table.next_length()).collect();
        }
    }
    // A string that could not be measured may be as long as any.
    let length = |data| lengths.get(number::<4>(data, 6)?).copied();
    let mut cells = sheets.into_iter().flat_map(|start| sheet(stream.get(start..).unwrap_or_default()));
    cells.try_fold(0, |bytes, (kind, data)| {
        let shared = if kind == SHARED_STRING_CELL { length(data).unwrap_or(u16::MAX.into()) } else { data.len() };
        Some(bytes + 1 + shared).filter(|bytes| *bytes <= limit)
    })
}

fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (number::<2>(stream, 0)? as u16, number::<2>(stream, 2)?);
        let (record, rest) = stream.split_at_checked(4 + length)?;
        stream = rest;
        Some((kind, &record[4..]))
    })
}

/// A chart inside a sheet has a beginning and an end of its own.
fn sheet(stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    records(stream).take_while(move |(kind, _)| {
        depth += i64::from(*kind == BEGINNING) - i64::from(*kind == END);
        *kind != END || depth > 0
    })
}

fn number<const BYTES: usize>(data: &[u8], start: usize) -> Option<usize> {
    Some(data.get(start..start + BYTES)?.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte)))
}

/// What is left of the table's present record, and the records that continue it.
struct StringTable<'a, More> {
    data: &'a [u8],
    more: More,
}

impl<'a, More: Iterator<Item = &'a [u8]>> StringTable<'a, More> {
    /// In bytes of UTF-8, at most.
    fn next_length(&mut self) -> Option<usize> {
        if self.data.is_empty() {
            self.data = self.more.next()?;
        }
        let (mut left, mut flags) = (self.take::<2>()?, self.take::<1>()? as u8);
        let runs = if flags & RICH != 0 { self.take::<2>()? } else { 0 };
        let phonetics = if flags & PHONETIC != 0 { self.take::<4>()? } else { 0 };
        let mut length = 0;
        loop {
            let width = 1 + usize::from(flags & WIDE);
            let count = left.min(self.data.len() / width);
            let (text, rest) = self.data.split_at(count * width);
            length += if width == 1 && text.is_ascii() { count } else { count * (width + 1) };
            (self.data, left) = (rest, left - count);
            if left == 0 {
                return self.skip(4 * runs + phonetics).map(|()| length);
            }
            // Each record says anew how wide its characters are.
            self.data = self.more.next()?;
            flags = self.take::<1>()? as u8;
        }
    }

    fn take<const BYTES: usize>(&mut self) -> Option<usize> {
        number::<BYTES>(self.data, 0).inspect(|_| self.data = &self.data[BYTES..])
    }

    fn skip(&mut self, mut bytes: usize) -> Option<()> {
        while bytes > self.data.len() {
            (bytes, self.data) = (bytes - self.data.len(), self.more.next()?);
        }
        self.data = &self.data[bytes..];
        Some(())
    }
}
