use statechart_runtime::state_machine;

fn is_safe() -> Result<bool, u8> {
    Ok(true)
}

state_machine! {
    machine Conditions {
        error: u8;
        state A {
            when !is_safe()? => B;
            when true => C;
        }
        state B { enter { is_safe()?; } always => C; }
        state C;
    }
}

state_machine! {
    #[can_send]
    machine Asked(tickets: &mut u8) {
        events { Go, Note }
        state A {
            on Go if { *tickets -= 1; true } => A;
            on Note if { raise!(Go); true } => A;
        }
    }
}

state_machine! {
    machine Holding(queue: &mut Vec<u8>) {
        let seen: [u8; 2] = [0; 2];
        when let Some(_) = queue.pop() => Busy;
        when let Some(_) = queue.first() && core::mem::take(&mut seen[0]) > 0 => Idle;
        state Idle;
        state Busy;
    }
}

state_machine! {
    machine Oven(lamp: &mut bool) {
        events { Open }
        parallel Cooking {
            on Open => Halted;
            state Heat;
            state Lamp { on Open => reenter Lamp; }
        }
        #[allow(unused)]
        state Halted;
    }
}

state_machine! {
    machine Vetoing {
        events { Go }
        state A { on Go => A { return false; } }
    }
}

state_machine! {
    machine Gun {
        events: char;
        view draw();
        state Loading { defer 'f'; on 'l' => Loaded; draw {} }
        state Loaded { on 'f' => Loading; }
    }
}

state_machine! {
    machine Deaf {
        state A { machine gun: Gun(); }
    }
}

state_machine! {
    machine Forgetful {
        events: char;
        view draw();
        state A { machine gun: Gun() { events; } }
    }
}

macro_rules! checked {
    ($result:expr) => {
        $result?
    };
}

state_machine! {
    machine Hidden {
        error: u8;
        state A {
            when !checked!(is_safe()) => B;
            when matches!(1, 1) => C;
            when true => B;
        }
        state B { enter { checked!(is_safe()); } always => C; }
        state C;
    }
}

state_machine! {
    machine Brief { update(dt: std::time::Duration); events: u8; state A { defer _ for 1s; } }
}

state_machine! {
    machine Timeless {
        events: u8;
        queue 8;
        state A { machine brief: Brief { events; update(std::time::Duration::from_millis(16)); } }
    }
}

fn main() {}
