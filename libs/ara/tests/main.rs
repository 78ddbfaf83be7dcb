mod account;
mod batches;
mod pure;
mod stand_in;
mod tools;
