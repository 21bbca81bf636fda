-- Bucket.java, FixedWindow.java and SlidingWindow.java, which explain the arithmetic.
--
-- A kind has the methods of Counter.java, and four for storage:
--   fields  how many numbers it stores after the kind, the time and the generation
--   open    makes a counter of those numbers, or of none; nothing if they cannot be its own
--   state   gives them back
--   life    the time until the counter is as good as new

local NO_GENERATION = 0

local function renew(c)
  c.generation = max(c.time, c.generation) + 1
end

local Bucket = { fields = 4 }

function Bucket.open(time, generation, window, used, refilled, added, rate)
  if rate == nil or (rate > 0 and refilled >= 0) then
    return {
      kind = Bucket, time = time, generation = generation, window = window,
      used = used or 0, refilled = refilled or 0, added = added or 0, rate = rate or 1,
    }
  end
end

function Bucket.state(c)
  return c.used, c.refilled, c.added, c.rate
end

function Bucket.clear(c)
  c.used, c.refilled, c.added = 0, 0, 0
end

function Bucket.elapse(c, now)
  if c.used < 0 then
    c.refilled = c.refilled + (now - c.time)
    if c.refilled < c.window then
      return
    end
  elseif c.used > 0 then
    local permits, part = multiplyDivide(now - c.time, c.rate, c.window)
    part = part + c.refilled
    if part >= c.window then
      permits, part = permits + 1, part - c.window
    end
    c.used, c.refilled = c.used - permits, part
    if c.used > 0 then
      return
    end
  end
  Bucket.clear(c)
  c.generation = NO_GENERATION
end

function Bucket.used(c)
  return c.used
end

function Bucket.timeUntil(c, level)
  local micros, part = multiplyDivide(c.used - level, c.window, c.rate)
  return micros - floor((c.refilled - part) / c.rate)
end

function Bucket.life(c)
  if c.used < 0 then
    return c.window - c.refilled
  end
  return c.used > 0 and Bucket.timeUntil(c, 0) or 0
end

function Bucket.add(c, amount)
  if c.used < 0 and c.used + amount >= 0 then
    c.refilled = 0
  end
  c.used = saturate(c.used + amount)
  if c.added + amount > MAX_USED then
    c.added = 0
    renew(c)
  end
  c.added = c.added + amount
  return c.added
end

-- A level is the quantity whole - less / window.
local function isBelow(whole, less, otherWhole, otherLess)
  return whole < otherWhole or (whole == otherWhole and less > otherLess)
end

function Bucket.giveBack(c, amount, mark, chargedAt, charged)
  local elapsed = max(0, c.time - chargedAt)
  if c.used < 0 then
    if elapsed <= c.refilled then
      c.used = saturate(c.used - amount)
    end
    return
  end
  local permits, less = multiplyDivide(elapsed, c.rate, c.window)
  local whole = charged - permits
  local older = c.used - (c.added - mark)
  if isBelow(whole, less, older, c.refilled) then
    whole, less = older, c.refilled
  end
  if isBelow(amount, 0, whole, less) then
    whole, less = amount, 0
  end
  if isBelow(c.used, c.refilled, whole, less) then
    whole, less = c.used, c.refilled
  end
  if whole > 0 then
    c.used, c.refilled = c.used - whole, c.refilled - less
    if c.refilled < 0 then
      c.used, c.refilled = c.used + 1, c.refilled + c.window
    end
  end
end

function Bucket.grant(c, amount)
  c.used = saturate(c.used - amount)
  if c.used <= 0 then
    c.refilled = 0
  end
end

local FixedWindow = { fields = 2 }

function FixedWindow.open(time, generation, window, used, left)
  return {
    kind = FixedWindow, time = time, generation = generation, window = window,
    used = used or 0, finish = time + (left or 0),
  }
end

function FixedWindow.state(c)
  return c.used, c.finish - c.time
end

function FixedWindow.clear(c)
  c.used = 0
end

function FixedWindow.elapse(c, now)
  if now >= c.finish then
    c.used, c.generation = 0, NO_GENERATION
  end
end

FixedWindow.used = Bucket.used

function FixedWindow.timeUntil(c)
  return c.finish - c.time
end

FixedWindow.life = FixedWindow.timeUntil

function FixedWindow.add(c, amount)
  c.used = saturate(c.used + amount)
  return c.finish
end

function FixedWindow.grant(c, amount)
  c.used = saturate(c.used - amount)
end

FixedWindow.giveBack = FixedWindow.grant

local SlidingWindow = { fields = 2 }

function SlidingWindow.open(time, generation, window, previous, current)
  if previous == nil or previous >= 0 then
    return {
      kind = SlidingWindow, time = time, generation = generation, window = window,
      previous = previous or 0, current = current or 0,
    }
  end
end

function SlidingWindow.state(c)
  return c.previous, c.current
end

function SlidingWindow.clear(c)
  c.previous, c.current = 0, 0
end

local function leftOfWindow(c)
  return c.window - c.time % c.window
end

function SlidingWindow.elapse(c, now)
  local passed = floor(now / c.window) - floor(c.time / c.window)
  if passed > 0 then
    c.previous, c.current = passed == 1 and max(0, c.current) or 0, 0
    if c.previous == 0 then
      c.generation = NO_GENERATION
    end
  end
end

function SlidingWindow.used(c)
  local weight, part = multiplyDivide(c.previous, leftOfWindow(c), c.window)
  return saturate(c.current + weight + (part > 0 and 1 or 0))
end

function SlidingWindow.timeUntil(c, level)
  if level >= c.current then
    return leftOfWindow(c) - multiplyDivide(level - c.current, c.window, c.previous)
  end
  return leftOfWindow(c) + c.window - multiplyDivide(level, c.window, c.current)
end

function SlidingWindow.life(c)
  return leftOfWindow(c) + (c.current > 0 and c.window or 0)
end

function SlidingWindow.add(c, amount)
  c.current = saturate(c.current + amount)
  return floor(c.time / c.window)
end

function SlidingWindow.giveBack(c, amount, mark)
  local index = floor(c.time / c.window)
  if mark == index then
    c.current = saturate(c.current - amount)
  elseif mark == index - 1 then
    c.previous = max(0, c.previous - amount)
  end
end

function SlidingWindow.grant(c, amount)
  c.current = saturate(c.current - amount)
end
