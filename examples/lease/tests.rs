use std::net::Ipv4Addr;

use crate::client::ClientEvent::{Granted, Refused, Say};
use crate::client::Output::{Configure, Renew, Request, Transmit, Unconfigure};
use crate::{ADDRESS, Host, LEASE};

/// A host that has had its lease since second 0.
fn bound() -> Host {
    let mut host = Host::new();
    host.send(Granted(ADDRESS, LEASE));
    assert_eq!(host.journal, [(0, Request), (0, Configure(ADDRESS))]);
    host.journal.clear();
    host
}

#[test]
fn requests_back_off_up_to_a_limit() {
    let mut host = Host::new();
    host.run_for(130);
    let seconds = [0, 2, 6, 14, 30, 62, 94, 126];
    assert_eq!(host.journal, seconds.map(|second| (second, Request)));
}

#[test]
fn a_renewal_at_half_time_keeps_the_address() {
    let mut host = bound();
    host.is_server_up = true;
    host.run_for(200);
    let renewals = [60, 120, 180].map(|second| (second, Renew(ADDRESS)));
    assert_eq!(host.journal, renewals);
}

#[test]
fn a_lease_that_is_not_renewed_ends_on_time() {
    let mut host = bound();
    host.run_for(100);
    assert!(!host.send(Granted(Ipv4Addr::new(192, 0, 2, 8), LEASE)));
    host.run_for(22);
    let renewals = [60, 62, 66, 74, 90].map(|second| (second, Renew(ADDRESS)));
    assert_eq!(host.journal[..5], renewals);
    let end = [(120, Unconfigure), (120, Request), (122, Request)];
    assert_eq!(host.journal[5..], end);
}

#[test]
fn a_refusal_gives_the_address_up() {
    let mut host = bound();
    host.send(Refused);
    assert_eq!(host.journal, [(0, Unconfigure), (0, Request)]);
}

#[test]
fn after_a_sleep_within_the_lease_the_address_is_renewed_and_used() {
    let mut host = bound();
    host.suspend_for(119);
    assert!(host.send(Say("hello".into())));
    let (from, text) = (ADDRESS, "hello".into());
    let outputs = [(119, Renew(ADDRESS)), (119, Transmit { from, text })];
    assert_eq!(host.journal, outputs);
}

#[test]
fn after_a_sleep_that_outlasts_the_lease_the_address_is_not_used() {
    for seconds in [120, 3600] {
        let mut host = bound();
        host.suspend_for(seconds);
        assert!(!host.send(Say("hello".into())));
        assert_eq!(host.journal, [(seconds, Unconfigure), (seconds, Request)]);
    }
}
