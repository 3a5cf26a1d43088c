//! The file format, with files that are written or forged in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use minicbor::bytes::ByteVec;

use super::block::{StoredEntry, UNDECODABLE};
use super::layout::{FileIndex, assemble};
use super::packing::{compress, decode, decode_known, encode};
use super::spans::ValueSpan;
use super::*;

fn release(version: &str) -> Release {
    Release {
        version: version.parse().unwrap(),
        evidence: Inspection::Read,
        import_names: vec!["shop".into()],
        requires_python: None,
        requires: SharedList::default(),
        date: None,
        has_needs: false,
    }
}

fn surface(version: &str, symbols: impl IntoIterator<Item = (String, Symbol)>) -> Surface {
    Surface {
        release: release(version),
        symbols: symbols.into_iter().map(|(path, symbol)| (ApiPath::new(path), symbol)).collect(),
        assigned_names: Default::default(),
        bodies: BTreeMap::new(),
        needs: Default::default(),
    }
}

fn written(surfaces: impl IntoIterator<Item = Surface>) -> Vec<u8> {
    let mut writer = HistoryWriter::default();
    surfaces.into_iter().for_each(|surface| writer.add(surface));
    writer.finish("shop")
}

fn number(value: usize) -> Symbol {
    Symbol::attribute(Type::Literal(Literal::Int(value as i64)))
}

/// A file of one release, whose only block has these bytes.
fn with_block(block: &[u8]) -> HistoryFile {
    let block = compress(block, 1);
    let index = FileIndex {
        distribution: "shop".into(),
        releases: vec![release("1.0")],
        blocks: vec![(ApiPath::new("shop:a"), 0..block.len())],
        classes: 0..0,
        assigned_names: 0..0,
        renames: 0..0,
        requirements: Vec::new().into(),
        dictionary: None,
        needs: Default::default(),
    };
    HistoryFile::open(assemble(&compress(&encode(index), 1), &block)).unwrap()
}

fn entry(path: &str, symbol: &[u8]) -> Vec<u8> {
    let spans = encode([ValueSpan { releases: 0..1, value: ByteVec::from(symbol.to_vec()) }]);
    let symbols = spans.as_slice().into();
    encode(StoredEntry { shared: 0, rest_of_path: path, symbols, bodies: None, subclasses: None })
}

/// What a look-up gives for a symbol with these bytes. Its neighbour must not suffer.
fn read_back(symbol: &[u8]) -> Symbol {
    let block = [entry("shop:a", symbol), entry("shop:b", &encode(number(2)))];
    let file = with_block(&block.concat());
    assert_eq!(file.symbol(0, &ApiPath::new("shop:b")).0, Some(&number(2)));
    file.symbol(0, &ApiPath::new("shop:a")).0.unwrap().clone()
}

/// Gives an encoded struct one more field, after as many unset ones as make it the twentieth.
fn with_later_field(mut bytes: Vec<u8>) -> Vec<u8> {
    let fields = bytes[0] - 0x80;
    bytes[0] = 0x80 + 20;
    bytes.extend(vec![0xf6; usize::from(19 - fields)]);
    [bytes, encode(("later", [[1, 2], [3, 4]]))].concat()
}

#[test]
fn fields_of_a_later_minor_version_are_skipped() {
    let symbol = Symbol { status: Status::Deprecated(Notice::default()), ..number(1) };
    assert_eq!(read_back(&with_later_field(encode(&symbol))), symbol);
    let file = with_block(&with_later_field(entry("shop:a", &encode(&symbol))));
    assert_eq!(file.symbol(0, &ApiPath::new("shop:a")).0, Some(&symbol));
    let dated = Release { date: Some("2024-06-16".into()), has_needs: true, ..release("1.0") };
    assert_eq!(decode(&with_later_field(encode(&dated))), Some(dated));
}

#[test]
fn a_later_minor_version_opens_and_a_later_major_one_does_not() {
    let open = |version: &[u8]| {
        let mut bytes = written([surface("1.0", [])]);
        bytes.truncate(bytes.len() - 8);
        bytes["versicode-history ".len()..][..5].copy_from_slice(version);
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        HistoryFile::open(bytes)
    };
    assert_eq!(open(b"2.7.0").unwrap().releases(), [release("1.0")]);
    assert!(matches!(open(b"3.0.0"), Err(FormatError::OtherFormat(_))));
}

#[test]
fn a_variant_of_a_later_minor_version_claims_nothing() {
    // A symbol of kind 99, and an attribute of type 99.
    assert_eq!(read_back(&encode(((99, "payload"),))), *UNDECODABLE);
    assert_eq!(read_back(&encode(((4, ((99,),)),))), *UNDECODABLE);

    // A function whose `**kwargs` go to an unknown kind of place, with none, one or two fields.
    let function = |forward: Vec<u8>| {
        let signature = [&[0x83, 0x80, 0xf5][..], &forward].concat();
        read_back(&[&[0x81, 0x82, 3, 0x83, 0][..], &signature, &encode(Type::None)].concat())
    };
    let known = |forward| {
        let signature = Some(Signature { is_exact: true, forward, ..Signature::default() });
        Symbol::new(Kind::Function(Function {
            signature,
            returns: Type::None,
            ..Function::default()
        }))
    };
    assert_eq!(function(encode(Forward::Super)), known(Some(Forward::Super)));
    for forward in [encode((99,)), encode((99, "a")), encode((99, (3,), (3,)))] {
        let read = function(forward);
        assert!(read == known(None) || read == *UNDECODABLE, "{read:?}");
    }

    let renames = encode([("shop:a", "shop:b", 99), ("shop:c", "shop:d", 1)]);
    let renames: Vec<Rename> = decode_known(&renames).unwrap();
    assert_eq!(Vec::from_iter(renames.iter().map(|one| one.old.as_str())), ["shop:c"]);
    assert_eq!(decode(&encode(("1.0", 99, ["shop"]))), Some(release("1.0")));
}

#[test]
fn a_type_that_is_nested_too_deeply_claims_nothing() {
    let nested =
        |depth| [&[0x81, 0x82, 4, 0x81][..], &[0x82, 4].repeat(depth), &[0x81, 1]].concat();
    let expected = (0..50).fold(Type::None, |inner, _| Type::Class(Box::new(inner)));
    assert_eq!(read_back(&nested(50)), Symbol::attribute(expected));
    assert_eq!(read_back(&nested(1 << 20)), *UNDECODABLE);
}

#[test]
fn a_block_that_cannot_be_decoded_proves_no_absence() {
    let sound = entry("shop:a", &encode(number(1)));
    let absent = ApiPath::new("shop:b");
    assert_eq!(with_block(&sound).symbol(0, &absent).0, None);
    for block in [[&sound[..], &[0x83, 0]].concat(), sound.repeat(100_000)] {
        assert_eq!(with_block(&block).symbol(0, &absent).0, Some(&*UNDECODABLE));
    }
}

#[test]
fn any_changed_or_missing_byte_is_noticed() {
    let sound = written([surface("1.0", [("shop:a".into(), number(1))])]);
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= 0x10;
        assert!(HistoryFile::open(changed).is_err(), "byte {at}");
        assert!(HistoryFile::open(sound[..at].to_vec()).is_err(), "length {at}");
    }
}

#[test]
fn a_large_history_is_reproducible_and_is_decoded_only_where_it_is_read() {
    let path = |at: usize| format!("shop.módulo_{}:name_{at}", at / 40);
    let surfaces = || {
        let symbols = |shift| (0..20_000).map(move |at| (path(at), number(at * 7919 + shift)));
        [surface("1.0", symbols(0)), surface("1.1", symbols(1))]
    };
    let bytes = written(surfaces());
    assert_eq!(bytes, written(surfaces()));
    let file = HistoryFile::open(bytes).unwrap();
    assert_eq!(file.work_done(), (0, 0));
    assert_eq!(file.symbol(1, &ApiPath::new(path(1))).0, Some(&number(7920)));
    assert_eq!(file.work_done(), (1, 1));
    assert!([file.surface(0), file.surface(1)] == surfaces());
    assert!(file.work_done().0 > 4);
}

#[test]
fn lists_that_change_a_little_are_given_back_for_each_release() {
    let surfaces = || {
        (0..30).map(|minor| {
            let names = (minor..minor + 5).chain((minor % 3 == 0).then_some(99));
            let subclasses = names.clone().map(|at| ApiPath::new(format!("shop:C{at}"))).collect();
            let base = Symbol::new(Kind::Class(Class { subclasses, ..Class::default() }));
            let mut surface = surface(&format!("1.{minor}"), [("shop:Base".into(), base)]);
            surface.release.requires = names.map(|at| format!("part{at}>=1")).collect();
            let body = BodyFacts { fingerprint: Some([minor / 7; 6]), forwards_to: None };
            surface.bodies.insert(ApiPath::new("shop:only_a_body"), body);
            surface
        })
    };
    let file = HistoryFile::open(written(surfaces())).unwrap();
    for (at, surface) in surfaces().enumerate() {
        assert_eq!(file.surface(at), surface);
    }
}

#[test]
fn a_span_ends_where_the_symbol_changes_or_another_file_comes_between() {
    let has = |version, value: Option<usize>| {
        surface(version, value.map(|value| ("shop:a".to_owned(), number(value))))
    };
    let built =
        [("1.0", None), ("1.1", None), ("1.2", Some(1)), ("1.3", Some(1)), ("1.5", Some(1))];
    let built = written(built.into_iter().chain([("1.6", None)]).map(|(at, value)| has(at, value)));
    let files = [built, written([has("1.4", Some(2))])];
    let history = History::merge(files.map(|one| Arc::new(HistoryFile::open(one).unwrap())).into());
    let (history, path) = (history.unwrap(), ApiPath::new("shop:a"));
    let spans = Vec::from_iter(history.indices().map(|at| history.symbol_span(at, &path).1));
    assert_eq!(spans, [0..2, 0..2, 2..4, 2..4, 4..5, 5..6, 6..7]);
    let earlier = Vec::from_iter(history.symbols_before(7, &path).cloned());
    assert_eq!(earlier, [number(1), number(2), number(1)]);
}
