-- The arithmetic of ExactMath.java, in doubles that only ever hold integers.

local floor, min, max = math.floor, math.min, math.max

local EXACT_BELOW = 2 ^ 53
local MAX_USED = 4e15
local MAX_WAIT = 3e15

-- Two numbers of at most 26 significant bits that add up to x, so that products of such halves are exact.
local function halves(x)
  local scaled = x * (2 ^ 27 + 1)
  local high = scaled - (scaled - x)
  return high, x - high
end

-- a * b as the nearest double, and what that rounded away (Dekker's product).
local function product(a, b)
  local rounded = a * b
  local aHigh, aLow = halves(a)
  local bHigh, bLow = halves(b)
  return rounded, ((aHigh * bHigh - rounded) + aHigh * bLow + aLow * bHigh) + aLow * bLow
end

-- floor(a * b / c) and the remainder, or MAX_USED and 0 if the quotient is that large.
local function multiplyDivide(a, b, c)
  local rounded = a * b
  local quotient = floor(rounded / c)
  local remainder
  if rounded < EXACT_BELOW then
    remainder = rounded - quotient * c
  elseif quotient < MAX_USED + 4 then
    -- The quotient is off by one at most, so the two products are close enough to subtract exactly.
    local _, lost = product(a, b)
    local taken, takenLost = product(quotient, c)
    remainder = (rounded - taken) + (lost - takenLost)
    local correction = floor(remainder / c)
    quotient, remainder = quotient + correction, remainder - correction * c
  end
  if quotient >= MAX_USED then
    return MAX_USED, 0
  end
  return quotient, remainder
end

local function saturate(used)
  if used > MAX_USED then
    return MAX_USED
  end
  return used < -MAX_USED and -MAX_USED or used
end
