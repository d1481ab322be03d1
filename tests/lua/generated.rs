//! Two machines in one `Lua` assign and reload at random, and see what a model of the manual does.

use fastrand::Rng;
use statechart_runtime::mlua::Lua;

use crate::host::Rig;
use crate::support::seeds;

const NAMES: [&str; 3] = ["x", "y", "hosts"];

/// What the top level may give a name. `None` leaves the name out.
const DEFINITIONS: [Option<&str>; 6] = [None, None, Some("nil"), Some("0"), Some("1"), Some("{}")];

const STATE: &str = "A = { Execute = function(h)
    load(h.order)()
    for _, name in ipairs { 'x', 'y', 'hosts' } do
        h:say(type(_G[name]) == 'table' and '{}' or tostring(_G[name]))
    end
end }";

/// One name in one machine.
#[derive(Default)]
struct Global {
    definition: Option<&'static str>,
    /// `None` unless the name is the machine's own.
    value: Option<String>,
    /// The last definition, and the value when it was left out.
    aside: Option<(&'static str, String)>,
}

impl Global {
    fn reload(&mut self, definition: Option<&'static str>) {
        if let Some(old) = self.definition {
            self.aside = Some((old, self.value.take().unwrap()));
        }
        if let Some(new) = definition {
            self.value = Some(match self.aside.take() {
                Some((old, value)) if old == new && new != "{}" => value,
                _ => new.into(),
            });
        }
        self.definition = definition;
    }
}

#[test]
fn globals_belong_to_their_machine_over_any_reloads() {
    for seed in seeds(10) {
        let (mut random, lua) = (Rng::with_seed(seed), Lua::new());
        let mut hosts = "5".to_owned();
        lua.globals().set("hosts", 5).unwrap();
        let mut machines =
            [0, 1].map(|_| (Rig::with(lua.clone(), STATE), <[Global; 3]>::default()));
        for step in 10..110 {
            let (rig, globals) = &mut machines[random.usize(..2)];
            if random.u8(..3) == 0 {
                let mut script = STATE.to_owned();
                for (name, global) in NAMES.iter().zip(&mut *globals) {
                    global.reload(random.choice(DEFINITIONS).unwrap());
                    script.extend(global.definition.map(|it| format!(" {name} = {it}")));
                }
                rig.edit(script + &format!(" -- {step}")).unwrap();
            }
            let index = random.usize(..NAMES.len());
            let value = if random.u8(..4) == 0 {
                "nil".into()
            } else {
                step.to_string()
            };
            let said = rig.order(&format!("{} = {value}", NAMES[index]));
            match &mut globals[index].value {
                None if NAMES[index] == "hosts" => hosts = value,
                own => *own = Some(value),
            }
            let unowned = ["nil", "nil", &hosts];
            let expected = [0, 1, 2].map(|it| globals[it].value.as_deref().unwrap_or(unowned[it]));
            assert_eq!(said, expected.join(" "), "seed {seed}, step {step}");
        }
    }
}
