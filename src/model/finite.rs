//! Whether every number in a value is finite. JSON writes any other as null, and reading it all back to find that out
//! takes ten times as long.

use std::fmt::Error;

use serde::Serialize;
use serde::ser::{self, Serializer};

pub fn is_finite(value: &impl Serialize) -> bool {
    value.serialize(Check).is_ok()
}

struct Check;

/// Defines methods that ignore their arguments and return `$given`.
macro_rules! pass {
    ($gives:ty = $given:expr; $($method:ident($($argument:ty),*))*) => {
        $(fn $method(self, $(_: $argument),*) -> Result<$gives, Error> { Ok($given) })*
    };
}

type Name = &'static str;

impl Serializer for Check {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    pass! { () = ();
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
    }
    pass! { Self = Self;
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_struct(Name, usize) serialize_struct_variant(Name, u32, Name, usize)
        serialize_tuple_struct(Name, usize) serialize_tuple_variant(Name, u32, Name, usize)
    }

    fn serialize_f32(self, number: f32) -> Result<(), Error> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), Error> {
        if number.is_finite() { Ok(()) } else { Err(Error) }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }
}

/// For each kind of compound value: its trait, and the methods that are given its parts.
macro_rules! check_parts {
    ($($kind:ident { $($method:ident($($name:ty)?))* })*) => {
        $(impl ser::$kind for Check {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Result<(), Error> {
                part.serialize(Self)
            })*

            pass! { () = (); end() }
        })*
    };
}

check_parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_number_is_found_however_deep_it_lies() {
        let nested = |number: f32| vec![BTreeMap::from([("a", (None::<f64>, Some(Ok::<_, ()>(0.0..number))))])];
        assert_eq!([1e30, f32::INFINITY, f32::NAN].map(|number| is_finite(&nested(number))), [true, false, false]);
    }
}
