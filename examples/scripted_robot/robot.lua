-- Wanders about and picks up trash. Edit and save this file while the robot runs.

Start = {}

---@param robot Robot
function Start.Execute(robot)
    robot:change_state("Turn")
end

Turn = {} -- state: Pick a direction

---@param robot Robot
function Turn.Enter(robot)
    robot:turn_somewhere()
end

---@param robot Robot
function Turn.Execute(robot)
    if robot:is_stable() then
        robot:change_state("Straight")
    end
end

Straight = {}

---@param robot Robot
function Straight.Enter(robot)
    robot:go_straight()
end

---@param robot Robot
function Straight.Execute(robot)
    if robot:sees_trash() then
        robot:change_state("Clean")
    elseif robot:is_blocked() or robot:has_gone_far() then
        robot:change_state("Turn")
    end
end

---@param robot Robot
function Straight.Exit(robot)
    robot:stop()
end

Clean = {}

---@param robot Robot
function Clean.Enter(robot)
    robot:clean()
end

---@param robot Robot
function Clean.Execute(robot)
    if robot:is_clean() then
        robot:change_state("Turn")
    end
end
