"""What things are made of."""

from typing import NamedTuple

from compiler.rendering.dice import Dice


class Material(NamedTuple):
    """Linear reflectance, and how strongly highlights show."""

    blue: float
    green: float
    red: float
    gloss: float = 0.0

    def times(self, factor: float) -> "Material":
        return Material(self.blue * factor, self.green * factor, self.red * factor, self.gloss)


def neutral(level: float, warmth: float = 0.0, gloss: float = 0.0) -> Material:
    return Material(level * (1 - warmth), level * (1 - warmth / 4), level, gloss)


def white(dice: Dice) -> Material:
    warmth = dice.between(0.1, 0.4) if dice.chance(0.2) else dice.about(0.02, 0.04)
    return neutral(dice.between(0.72, 0.9), warmth, dice.between(0, 0.5))


def black(dice: Dice) -> Material:
    return neutral(dice.spread(0.015, 0.12), dice.about(0, 0.1), dice.between(0, 0.3))


def metal(dice: Dice) -> Material:
    warmth = dice.between(0.4, 0.8) if dice.chance(0.25) else dice.about(0.03, 0.06)
    return neutral(dice.between(0.15, 0.65), warmth, dice.between(0.4, 1.5))


def painted(dice: Dice) -> Material:
    return Material(
        dice.spread(0.03, 0.8), dice.spread(0.03, 0.7), dice.spread(0.05, 0.8), dice.between(0, 0.4)
    )


def signal(dice: Dice) -> Material:
    """The colours that mark a computer, emergency or always-live circuit. Mostly red."""
    strong, weak = dice.between(0.3, 0.8), dice.spread(0.015, 0.12)
    red, orange = (weak, weak, strong), (weak, strong * 0.3, strong)
    green, blue = (weak, strong * 0.6, weak), (strong * 0.7, strong * 0.3, weak)
    return Material(*dice.pick(red, red, red, red, orange, green, blue), dice.between(0, 0.4))


def hollow(dice: Dice) -> Material:
    """The inside of a pin hole."""
    return neutral(dice.spread(0.01, 0.3))


def housing(dice: Dice) -> Material:
    """A plate's finish, as often as each is met."""
    return dice.weighted({white: 90, metal: 7, black: 2.6, painted: 0.4})(dice)


def anything(dice: Dice) -> Material:
    return dice.weighted({white: 3, metal: 3, black: 2, painted: 2})(dice)
