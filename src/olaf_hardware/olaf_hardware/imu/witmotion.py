"""A WitMotion sensor on a port: found at any baud rate, set up if it needs it, and read."""

from collections.abc import Generator, Iterator

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.imu import frames
from olaf_hardware.imu.frames import BAUD_CODES, FACTORY_BAUD, FrameDecoder, command
from olaf_hardware.imu.sample import Sample
from olaf_hardware.port import Port

MIN_BAUD = 115200  # three frames at 200 Hz are 66 kbit/s
MIN_RATE = 80  # Hz; some models stop at 100

_LISTEN = 0.24  # s; a new sensor sends every 0.1 s
_PAUSE = 0.1  # s that the sensor is given for a command
_LOST_AFTER = 1.0  # s with no sample
_STALL = SECOND // 2  # ns between reads; in longer, a full buffer may have lost the newest
_MAX_READS = 32  # a tick, so that a flood cannot hold it

_UNLOCK = command(frames.KEY, frames.UNLOCK)
_SAVE = command(frames.SAVE, 0)
# The magnetometer is no use beside motors, and the default filter of 20 Hz lags.
_FUSION = (command(frames.BANDWIDTH, frames.BANDWIDTH_94_HZ), command(frames.SIX_AXIS, 1))
_OUTPUT = (command(frames.CONTENT, frames.OUR_CONTENT), command(frames.RATE, frames.RATE_200_HZ))

Steps = Generator[list[Sample], None, int]  # each step is a tick; at the end, the samples' number


class WitMotion:
    """It never waits: the search and the set-up go one step further at each `read`.

    Nothing is written to a port until a WitMotion sensor has been heard on it, and nothing at all
    with `read_only`.
    """

    def __init__(self, path: str, baud: int, clock: Clock, read_only: bool = False) -> None:
        if baud not in BAUD_CODES or baud < MIN_BAUD:
            valid = ", ".join(str(each) for each in BAUD_CODES if each >= MIN_BAUD)
            raise OlafError(f"imu.baud: {baud} is not one of {valid}")
        self._path, self._baud, self._clock = path, baud, clock
        self.trouble = ""  # why there may be no samples
        self.ready = False  # it has been heard sending what we need, often enough
        self.needs_set_up = False  # it has been heard, but not sending that
        self.decoder = FrameDecoder()
        self._read_only = read_only
        self._port = Port(path, baud, clock)
        self._read_at = clock.now()
        self._saved = False
        self._steps = self._run()

    def read(self) -> list[Sample]:
        """Call once a tick, for the samples since the last call."""
        return next(self._steps)

    def close(self) -> None:
        self._port.close()

    def _run(self) -> Iterator[list[Sample]]:
        while True:
            try:
                if (yield from self._listen(_LISTEN)) >= MIN_RATE * _LISTEN:
                    yield from self._stream()
                else:
                    yield from self._set_up()
                self._reopen(self._baud)
            except (OSError, OlafError) as error:
                self.ready, self.trouble = False, f"lost {self._path}: {error}"
                yield from self._recover()

    def _stream(self) -> Generator[list[Sample], None, None]:
        self.ready, self.trouble, self._saved = True, "", False
        self.needs_set_up = False
        # The stream does not show these two. They are not saved, which spares the flash.
        if not self._read_only:
            yield from self._send(_UNLOCK, *_FUSION)
        while (yield from self._listen(_LOST_AFTER)):
            pass
        self.ready = False

    def _set_up(self) -> Generator[list[Sample], None, None]:
        for baud in dict.fromkeys((self._baud, FACTORY_BAUD, *BAUD_CODES)):
            self._reopen(baud)
            before = self.decoder.frames
            yield from self._listen(_LISTEN)
            if self.decoder.frames >= before + 2:
                break
            self.trouble = self.trouble or f"no WitMotion frames on {self._path}"
        else:
            self.trouble = f"no WitMotion frames on {self._path} at any baud rate"
            return
        self.needs_set_up = True
        if self._read_only:
            self.trouble = f"the sensor, found at {baud} baud, is not set up yet"
            return
        if self._saved:
            self.trouble = (
                f"the sensor on {self._path} was set up, but does not send quaternions at "
                f"{MIN_RATE} Hz or more and {self._baud} baud; cycle its power"
            )
            return
        self.trouble = f"setting up the sensor on {self._path}, found at {baud} baud"
        # Saved at both baud rates, since a sensor may change at once or at its next power-up.
        new_baud = command(frames.BAUD, BAUD_CODES[self._baud])
        yield from self._send(_UNLOCK, *_FUSION, *_OUTPUT, new_baud, _SAVE)
        if baud != self._baud:
            self._reopen(self._baud)
            yield from self._send(_UNLOCK, _SAVE)
        self._saved = True

    def _recover(self) -> Iterator[list[Sample]]:
        while True:
            self.close()  # an adapter that is plugged in again gets its old name only if it is free
            yield from ([] for _ in range(round(_LOST_AFTER / TICK)))
            try:
                self._reopen(self._baud)
            except OlafError:
                continue
            return

    def _reopen(self, baud: int) -> None:
        self._port.close()
        self._port = Port(self._path, baud, self._clock)

    def _send(self, *commands: bytes) -> Iterator[list[Sample]]:
        for each in commands:
            self._port.write(each)
            yield from self._listen(2 * _PAUSE if each == _UNLOCK else _PAUSE)

    def _listen(self, seconds: float) -> Steps:
        count = 0
        for _ in range(round(seconds / TICK)):
            samples = self._take()
            count += len(samples)
            yield samples
        return count

    def _take(self) -> list[Sample]:
        samples: list[Sample] = []
        for _ in range(_MAX_READS):
            if not (data := self._port.read(0)):
                break
            samples += self.decoder.feed(data)
        before, self._read_at = self._read_at, self._clock.now()
        return samples if self._read_at - before < _STALL else []
