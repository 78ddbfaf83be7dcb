//! End-to-end tests: the real binary, real Chromium and real services, all on loopback.

mod arguments;
mod command_line;
mod company_network;
mod faults;
mod getting_in;
mod guard;
mod harness;
mod jobs;
mod life_cycle;
mod meant_page;
mod operation;
mod response;
mod screenshots;
mod steps;
mod trust;
mod waiting;
