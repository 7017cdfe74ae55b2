//! Fuzzes redaction: a token that follows the input must be redacted.

#![no_main]

use harness_core::internal::util::redact::{redact_secrets, redact_secrets_and_pii};

libfuzzer_sys::fuzz_target!(|text: &str| {
    redact_secrets_and_pii(text);
    let secret = "Zq7Lm2Xw9Rt4Kp8Vn3Bc6Hj1Fd5Gs0Ya2Ue7";
    assert!(text.contains(secret) || !redact_secrets(&format!("{text}\n ghp_{secret}\n")).contains(secret));
});
