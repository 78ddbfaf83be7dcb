//! End-to-end tests: the real binary, real Chromium and real services, all on loopback.

mod advanced;
mod arguments;
mod command_line;
mod company_network;
mod faults;
mod getting_in;
mod guard;
mod guided;
mod harm;
mod harness;
mod isolation;
mod jobs;
mod leaks;
mod life_cycle;
mod logins;
mod meant_page;
mod operation;
mod response;
mod screenshots;
mod sites;
mod smoke;
mod steps;
mod trust;
mod verdicts;
mod waiting;
mod wrong_page;
