//! Lists of properties in which a value may itself be a list that ends in zero.

use opencl_sys::cl_properties;

use super::In;
use crate::error::Result;

#[derive(Default)]
pub struct Properties<'a> {
    /// With the zero that ends them. Empty for a null pointer.
    pub all: &'a [cl_properties],
    values: Vec<(cl_properties, &'a [cl_properties])>,
}

impl<'a> Properties<'a> {
    /// One value, or a list without its zero.
    pub fn get(&self, name: cl_properties) -> Option<&'a [cl_properties]> {
        self.values.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl In<cl_properties> {
    /// Stops at a name that is repeated, or in neither `singles` nor `lists`: nothing tells what follows that.
    pub fn with_lists(&self, singles: &[cl_properties], lists: &[cl_properties]) -> Result<Properties<'_>> {
        let mut properties = Properties::default();
        if self.is_null() {
            return Ok(properties);
        }
        // SAFETY: each use asks only for words that those before them promise.
        let first = |count: usize| unsafe { self.array(count) }.unwrap_or_default();
        let word = |index: usize| first(index + 1)[index];
        let mut at = 0;
        while let name @ 1.. = word(at) {
            let is_list = lists.contains(&name);
            ensure!(is_list || singles.contains(&name), CL_INVALID_PROPERTY, "{name:#x} is not a supported property");
            ensure!(properties.get(name).is_none(), CL_INVALID_PROPERTY, "the property {name:#x} is given twice");
            let length = if is_list { (at + 1..).take_while(|&index| word(index) != 0).count() } else { 1 };
            properties.values.push((name, &first(at + 1 + length)[at + 1..]));
            at += 1 + length + usize::from(is_list);
        }
        Ok(Properties { all: first(at + 1), ..properties })
    }
}
