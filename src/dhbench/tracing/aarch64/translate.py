"""Copying the program's blocks, so that the copies log what the taint needs as they run.

A copy holds the block's own instructions, on the program's own registers, stack and data. Only
branches, operands relative to the program counter, and exclusive stores are rewritten. Between
blocks, two registers are the tracer's, as measure/trace/aarch64/switch.S explains. A block that
uses one of them gets it back, and gives up one that it does not use.

Code is never changed once it is written, since an emulator would not notice. A jump to a block
that has no copy yet goes through a word of data.
"""

import functools
import struct
from collections.abc import Callable
from typing import NamedTuple

from dhbench.tracing.aarch64 import rules
from dhbench.tracing.aarch64.assembler import Assembler, Logger
from dhbench.tracing.aarch64.decoding import (
    Instruction,
    Register,
    decode,
    extension_of,
    general,
    is_relative,
    word_of,
)
from dhbench.tracing.aarch64.effect import Effect
from dhbench.tracing.aarch64.machine import machine_of
from dhbench.tracing.aarch64.memory_rules import is_exclusive_store, is_literal
from dhbench.tracing.aarch64.registers import DERIVED, LINK, STACK
from dhbench.tracing.architecture import NotModelledError
from dhbench.tracing.steps import LOADED, SINKS, WORD, Code, Sink, Step, pack
from dhbench.tracing.tracer import region as layout
from dhbench.tracing.tracer.copies import Copies, Exit, Orders
from dhbench.tracing.tracer.region import Control, Region
from dhbench.tracing.tracer.replay import Block, Replay

# So that a block logs far less than the 64 KiB by which the log may overrun.
LONGEST_BLOCK = 200
SCRATCH, CURSOR = 27, 28
_MOST_USED = STACK - 2
_SPILLS = {SCRATCH: Control.spill_a.offset, CURSOR: Control.spill_b.offset}
_SYSTEM_CALL = 0xD4000001
# The end of a stub that leads to a function which the loader chose: br x17.
_END_OF_STUB = 0xD61F0220
# The C library's functions on memory show an extension within so many instructions, or not at all.
_OPENING = 32
# By a literal load's `opc` and `V` bits, the same load from an address in a register.
_THROUGH_A_REGISTER = {
    0x00: 0xB9400000,
    0x40: 0xF9400000,
    0x80: 0xB9800000,
    0xC0: 0xF9800000,
    0x04: 0xBD400000,
    0x44: 0xFD400000,
    0x84: 0x3DC00000,
}
_SETS_FLAGS_BY_RESULT = ("adds", "subs", "adcs", "sbcs", "negs", "ngcs", "ands", "bics")


class _Rule(NamedTuple):
    effect: Effect
    steps: bytes
    # The general registers that its copy needs in their own places, and those that it changes.
    uses: frozenset[int]
    writes: frozenset[Register]
    # Whether the instruction is copied as it is.
    verbatim: bool


class Translator(Copies):
    def __init__(
        self, region: Region, replay: Replay, read_code: Callable[[int], bytes], orders: Orders
    ) -> None:
        self._machine = machine_of(region)
        super().__init__(region, replay, read_code, orders)
        self._rules: dict[int, _Rule] = {}
        self._plain_strings = dict[int, int](map(tuple, self._machine.strings))

    def _point(self, patch: int, place: int) -> None:
        self._region.write(patch, struct.pack("<Q", self._region.control.base + place))

    def _install_switch(self) -> int:
        return int(self._machine.code_end) - layout.CODE

    def _translate(self, address: int, place: int) -> bytes:
        out, code = Assembler(place), self._read_code(address)
        if address in self._plain_strings and self._is_for_an_extension(code):
            self._copies[address] = out.here
            self._jumps(out, [self._plain_strings[address]])
        elif block := self._decode(address, code):
            self._require_room(out, address)
            self._copy_block(out, address, block)
        else:
            self._copies[address] = out.here
            self._leave(out, self._exit_at(address, code))
        self._machine.code_end = out.here
        return bytes(out.code)

    def _is_for_an_extension(self, code: bytes) -> bool:
        """Whether this memcpy or memset is the library's, and may need what is not modelled."""
        opening = [word for (word,) in struct.iter_unpack("<I", code[: 4 * _OPENING])]
        return _END_OF_STUB in opening[3:5] or any(map(extension_of, opening))

    def _exit_at(self, address: int, code: bytes) -> Exit:
        if address in self._special:
            return Exit("special", address)
        instruction = decode(word_of(code))
        if instruction.name == "mrs" and instruction.names in rules.RANDOM_SYSTEM_REGISTERS:
            return Exit("random", address)
        return Exit("syscall" if instruction.word == _SYSTEM_CALL else "not-modelled", address)

    def _decode(self, address: int, code: bytes) -> list[_Rule]:
        """Up to a branch, or to just before what the tracer must deal with itself."""
        block: list[_Rule] = []
        used = {0}  # `free` needs it to log its block
        for (word,) in struct.iter_unpack("<I", code[: 4 * min(len(code) // 4, LONGEST_BLOCK)]):
            place = address + 4 * len(block)
            try:
                rule = self._rules.get(word) or self._rule(word, place)
            except NotModelledError:
                break
            used |= rule.uses
            if len(used) > _MOST_USED or place in self._special:
                break
            block.append(rule)
            if rule.effect.name in rules.BRANCHES:
                break
        return block

    def _rule(self, word: int, place: int) -> _Rule:
        instruction = decode(word, place)
        effect = rules.effect_of(instruction, self._machine.zeroed_bytes)
        named = [*instruction.registers, *rules.hidden_registers(instruction)]
        if address := instruction.address:
            named += filter(None, [address.base, address.indexed, address.stride])
        ends = effect.name in rules.BRANCHES
        uses = frozenset(each.number for each in named if each.is_general and not ends) - {STACK}
        verbatim = not (ends or is_relative(word) or is_exclusive_store(instruction))
        rule = _Rule(effect, pack(effect.steps), uses, frozenset(effect.written), verbatim)
        if not (ends or is_relative(word)):
            self._rules[word] = rule
        return rule

    def _require_room(self, out: Assembler, address: int) -> None:
        """The start of a copy, which leaves if the log is full."""
        full = out.here
        self._leave(out, Exit("full", address))
        self._copies[address] = out.here
        out.point_at(SCRATCH, self._region.log_limit - self._region.control.base)
        out.subtract(SCRATCH, CURSOR, SCRATCH)
        out.jump_unless_negative(SCRATCH, full)

    def _copy_block(self, out: Assembler, address: int, block: list[_Rule]) -> None:
        log = Logger(out, CURSOR, SCRATCH)
        log.constant(len(self._replay.blocks))
        opening = self._enter_muted(log, address) if self._orders.mode == "taint" else b""
        used = frozenset[int]().union(*(rule.uses for rule in block))
        unused = (number for number in range(STACK) if number not in {*used, *_SPILLS})
        traded = {own: next(unused) for own in (CURSOR, SCRATCH) if own in used}
        _trade(out, traded)
        log = Logger(out, traded.get(CURSOR, CURSOR), traded.get(SCRATCH, SCRATCH))
        steps = self._body(log, address, block)
        _trade_back(out, traded)
        self._ending(out, block[-1].effect.instruction, address + 4 * len(block))
        codes = (rule.effect.instruction.word.to_bytes(4, "little") for rule in block)
        instructions = [(address + 4 * number, code) for number, code in enumerate(codes)]
        self._replay.add(Block(instructions, [opening + steps[0], *steps[1:]]))

    def _body(self, log: Logger, address: int, block: list[_Rule]) -> list[bytes]:
        """Gives the steps of each instruction."""
        steps = []
        # The registers that have not changed since they were logged.
        current: set[Register] = set()
        for number, rule in enumerate(block):
            own = self._log_inputs(log, rule, current) if self._orders.mode == "taint" else b""
            current -= rule.writes
            if rule.verbatim:
                log.out.add(rule.effect.instruction.word)
            elif rule.effect.name not in rules.BRANCHES:
                _rewrite(log.out, rule.effect.instruction, log.scratch)
            if (watched := self._orders.watched(address + 4 * number)) is not None:
                own += self._watch(log, rule.effect, watched)
            steps.append(own)
        return steps

    def _log_inputs(self, log: Logger, rule: _Rule, current: set[Register]) -> bytes:
        """Gives the instruction's steps, after those that take its inputs from the log."""
        effect, taking = rule.effect, b""
        for register in effect.logs:
            if register not in current:
                log.register(register)
                taking += _taking(register.offset if register.size == 8 else DERIVED)
                if register.size == 8:
                    current.add(register)
        for register in effect.operands:
            log.register(register)
        if effect.condition is not None:
            log.condition(effect.condition)
        if rules.is_zeroing(effect.instruction):
            log.out.round_down(log.scratch, effect.registers[0].number, self._machine.zeroed_bytes)
            log.word(log.scratch)
        return taking + rule.steps

    def _watch(self, log: Logger, effect: Effect, number: int) -> bytes:
        """The registers that an instruction names and writes count as one result, end to end."""
        named = dict.fromkeys(each.whole for each in effect.registers)
        results = [each for each in named if each in effect.written and each != general(STACK)]
        size = sum(each.size for each in results)
        if not results or effect.name in rules.BRANCHES:
            return b""
        if self._orders.mode == "values":
            for each in results:
                log.register(each)
            return pack([Step(Code.VALUE, size, value=number)])
        after = Effect(effect.instruction)
        after.gather(LOADED, [offset for each in results for offset in each.bytes])
        after.add(Code.PUBLIC, size=size, to=LOADED, value=number)
        for at, each in enumerate(results):
            after.add(Code.COPY, to=each.offset, source=LOADED + at * each.size, size=each.size)
        if effect.name in _SETS_FLAGS_BY_RESULT:
            after.flags_of(results[0].offset, effect.registers[0].size)
        return pack(after.steps)

    def _enter_muted(self, log: Logger, address: int) -> bytes:
        control = self._region.control
        if not (arguments := control.muted_arguments(address)):
            return b""
        log.register(general(STACK))
        steps = [Step(Code.LOGGED, 8, to=8 * STACK), Step(Code.GET)]
        steps.append(Step(Code.ANY, 8 * arguments, source=0))
        steps.append(Step(Code.CHECK, value=SINKS.index(Sink.ADDRESS)))
        steps.append(Step(Code.MUTE, base=8 * STACK))
        if address == control.free:
            log.word(0)
            log.out.load_word_before(log.scratch, 0)
            log.word(log.scratch)
            steps += [Step(Code.LOGGED, 8, to=0), Step(Code.LOGGED, 8, to=DERIVED)]
            steps.append(Step(Code.FREED, base=0, indexed=DERIVED))
        return pack(steps)

    def _ending(self, out: Assembler, last: Instruction, onwards: int) -> None:
        if last.name in rules.INDIRECT:
            _store_target(out, last)
        if last.name.startswith("bl"):
            out.load_constant(LINK, onwards)
        if last.name in rules.INDIRECT:
            out.jump(self._machine.lookup)
        elif last.name in rules.CONDITIONAL:
            branch = last.place if self._orders.forced(last.place) else 0
            _skip_if_taken(out, last)
            self._jumps(out, [onwards, last.numbers[-1] & WORD], branch)
        else:
            self._jumps(out, [last.numbers[-1] & WORD if last.name in ("b", "bl") else onwards])

    def _jumps(self, out: Assembler, targets: list[int], branch: int = 0) -> None:
        """Two instructions for each, which go to its copy or, until there is one, to an exit.

        `branch` is their address if they are the ways of a branch that may be forced.
        """
        exits = Assembler(out.here + 8 * len(targets))
        for target, other in zip(targets, reversed(targets), strict=True):
            if target in self._copies and not branch:
                out.jump(self._copies[target])
                out.add(0)
                continue
            exits.code += bytes(exits.here % 8)
            patch, stub = exits.here, exits.here + 8
            out.jump_through(SCRATCH, patch)
            exits.code += struct.pack("<Q", self._region.control.base + stub)
            self._leave(exits, Exit("jump", target, patch, stub, branch, other))
        out.code += exits.code

    def _leave(self, out: Assembler, why: Exit) -> None:
        out.point_at(SCRATCH, 0)
        out.save(CURSOR, SCRATCH, Control.cursor.offset)
        out.load_constant(CURSOR, len(self.exits))
        out.jump(self._machine.leave)
        self.exits.append(why)


@functools.cache
def _taking(offset: int) -> bytes:
    return pack([Step(Code.LOGGED, 8, to=offset)])


def _trade(out: Assembler, traded: dict[int, int]) -> None:
    """Gives the program back some of the tracer's registers, each for another. SCRATCH is last."""
    if traded:
        out.point_at(SCRATCH, 0)
    for own, other in traded.items():
        out.save(other, SCRATCH, _SPILLS[own])
        out.move(other, own)
        out.load(own, SCRATCH, 8 * own)


def _trade_back(out: Assembler, traded: dict[int, int]) -> None:
    region = traded.get(SCRATCH, SCRATCH)
    if traded:
        out.point_at(region, 0)
    for own, other in traded.items():
        out.save(own, region, 8 * own)
        out.move(own, other)
        out.load(other, region, _SPILLS[own])


def _rewrite(out: Assembler, instruction: Instruction, scratch: int) -> None:
    word = instruction.word
    if is_literal(instruction):
        out.load_constant(scratch, instruction.numbers[-1] & WORD)
        out.add(_THROUGH_A_REGISTER[word >> 24 & 0xC4] | scratch << 5 | word & 31)
    elif is_exclusive_store(instruction):
        # On a real core, the log's stores since the exclusive load could make it fail for ever.
        if word >> 21 & 1:
            out.add(0x29000000 | word << 1 & 0x80000000 | word & 0x7FFF)  # stp
        else:
            out.add(0x39000000 | word & 0xC00003FF)  # str
        out.load_constant(instruction.registers[0].number, 0)
    else:
        out.load_constant(word & 31, instruction.numbers[-1] & WORD)  # for adr and adrp


def _skip_if_taken(out: Assembler, branch: Instruction) -> None:
    """The same test, with a target that lies after the next two instructions."""
    word = branch.word & ~((0x3FFF if branch.name.startswith("tb") else 0x7FFFF) << 5) | 3 << 5
    if branch.registers and (tested := branch.registers[0].number) in _SPILLS:
        out.point_at(SCRATCH, 0)
        out.load(SCRATCH, SCRATCH, 8 * tested)
        word = word & ~31 | SCRATCH
    out.add(word)


def _store_target(out: Assembler, branch: Instruction) -> None:
    """It leaves the region's address in SCRATCH. A signature is stripped, and not verified."""
    target, signed = rules.target_of(branch).number, "a" in branch.name
    out.point_at(SCRATCH, 0)
    if target not in _SPILLS and not signed:
        out.save(target, SCRATCH, Control.target.offset)
        return
    out.save(CURSOR, SCRATCH, Control.cursor.offset)
    if target in _SPILLS:
        out.load(CURSOR, SCRATCH, 8 * target)
    else:
        out.move(CURSOR, target)
    if signed:
        out.strip_signature(CURSOR)
    out.save(CURSOR, SCRATCH, Control.target.offset)
    out.load(CURSOR, SCRATCH, Control.cursor.offset)
