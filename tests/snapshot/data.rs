//! A data struct saved by itself behaves as if serde's traits were derived for it.

use serde::{Deserialize, Serialize};
use statechart_runtime::state_machine;

use crate::formats::{AnyFormat, Format};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Loose {
    note: Option<u8>,
}

state_machine! {
    #[snapshot]
    #[derive(PartialEq)]
    machine Shop {
        /// Documented.
        let stock: u16 = 300;
        let r#type: String = "inn".into();
        let sale: Option<i8> = Some(-1);
        let loose: Loose = Loose::default();
        state Open { let next: Option<Box<ShopOpenData>> = None; let chain: Option<Box<Shop>> = None; }
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Data {
    stock: u16,
    r#type: String,
    sale: Option<i8>,
    loose: Loose,
}

fn as_derived(data: ShopData) -> Data {
    let ShopData {
        stock,
        r#type,
        sale,
        loose,
    } = data;
    Data {
        stock,
        r#type,
        sale,
        loose,
    }
}

#[test]
fn it_is_written_and_read_as_the_derive_would() {
    let shop = Shop::new();
    let data = shop.data::<ShopData>().unwrap();
    let derived = Data {
        stock: 300,
        r#type: "inn".into(),
        sale: Some(-1),
        loose: Loose::default(),
    };
    for format in AnyFormat::ALL {
        assert_eq!(format.save(data), format.save(&derived), "{format:?}");
        assert_eq!(
            format.reload(&derived).map(as_derived).as_ref(),
            Ok(&derived)
        );
    }
    let named = ron::ser::PrettyConfig::new().struct_names(true);
    assert_eq!(
        ron::ser::to_string_pretty(data, named.clone()),
        ron::ser::to_string_pretty(&derived, named)
    );
}

#[test]
fn it_takes_and_refuses_what_the_derive_would() {
    for (text, is_good) in [
        (
            r#"{"loose": {}, "gone": [1], "type": "", "stock": 1}"#,
            true,
        ),
        (r#"[1, "", null, {}]"#, true),
        (r#"{"type": "", "stock": 1}"#, false),
        (
            r#"{"loose": {}, "type": "", "stock": 1, "stock": 2}"#,
            false,
        ),
        (r#"{"loose": {}, "type": 1, "stock": 1}"#, false),
        ("3", false),
    ] {
        let derived = Format::Json.load::<Data>(text.as_bytes());
        assert_eq!(derived.is_ok(), is_good, "{text}");
        assert_eq!(Format::Json.load(text.as_bytes()).map(as_derived), derived);
    }
    assert!(Format::Json.load::<ShopData>(br#"[1, ""]"#).is_err());
}

#[test]
fn data_can_hold_its_own_struct_and_its_own_machine() {
    let mut shop = Shop::new();
    let next = ShopOpenData {
        next: None,
        chain: Some(Box::new(Shop::new())),
    };
    shop.data_mut::<ShopOpenData>().unwrap().next = Some(Box::new(next));
    for format in Format::ALL {
        assert_eq!(format.reload(&shop).as_ref(), Ok(&shop), "{format:?}");
    }
}

state_machine! {
    #[snapshot]
    machine Till {
        events { Go }
        #[derive(Debug, Serialize)]
        state Written { let coins: u8 = 1; on Go => Both; }
        #[derive(Serialize, Deserialize)]
        state Both { let notes: u8 = 2; }
    }
}

#[test]
fn a_state_may_derive_serdes_traits_itself() {
    for format in Format::ALL {
        let mut till: Till = format.reload(&Till::new()).unwrap();
        assert_eq!(till.data::<TillWrittenData>().unwrap().coins, 1);
        let _ = till.send(TillEvent::Go);
        let till: Till = format.reload(&till).unwrap();
        assert_eq!(till.data::<TillBothData>().unwrap().notes, 2);
    }
}
