-- Lockout.java.

local Lockout = { fields = 2 }

function Lockout.open(time, generation, window, count, left)
  if count == nil or count >= 0 then
    return {
      kind = Lockout, time = time, generation = generation, window = window,
      count = count or 0, finish = time + (left or 0),
    }
  end
end

function Lockout.state(c)
  return c.count, c.finish - c.time
end

function Lockout.clear(c)
  c.count = 0
end

function Lockout.elapse(c, now)
  if c.count == 0 or now >= c.finish + c.window then
    c.count, c.generation = 0, NO_GENERATION
  end
end

function Lockout.used(c)
  return c.count > 0 and c.finish > c.time and 1 or 0
end

Lockout.timeUntil = FixedWindow.timeUntil

function Lockout.life(c)
  return c.count > 0 and c.finish + c.window - c.time or 0
end

function Lockout.add(c, length)
  c.count, c.finish = c.count + 1, c.time + length
  return c.count
end

function Lockout.giveBack() end

function Lockout.grant() end
