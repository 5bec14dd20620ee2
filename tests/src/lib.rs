//! Clients of the built driver, through the ICD loader.
