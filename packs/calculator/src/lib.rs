//! Arithmetic and unit conversion.
