/** More than a link's jitter, and less than TCP takes to repair a loss on most. */
const STALL_MS_MIN = 50;

// With this many stalls among so many packets, a segment is lost twice every few minutes.
const RECENT_PACKETS = 600;
const LOSSY_STALLS = 6;

/** TCP repairs a first loss in one and a half round trips, and a second after one more and this. */
const RETRANSMIT_TIMEOUT_MS = 200;

/** Adds up the time for which state was held up on its way, which is how a page meets loss. */
export class LinkStalls {
  totalMs = 0;
  /** @type {{tick: number, arrivedAt: number} | null} */
  #last = null;
  #packets = 0;
  /** @type {{packet: number, ms: number}[]} */
  #recent = [];

  /** A round trip in which a segment is lost twice, or 0 if loss is too rare for that. */
  get worstRttMs() {
    if (this.#recent.length < LOSSY_STALLS) return 0;
    const lengths = this.#recent.map(({ ms }) => ms).sort((a, b) => a - b);
    const firstRepairMs = lengths[lengths.length >> 1];
    const rttMs = firstRepairMs / 1.5;
    return rttMs + firstRepairMs + (rttMs + RETRANSMIT_TIMEOUT_MS);
  }

  /**
   * @param {number} tick Of a packet that has just been read.
   * @param {number} tickMs
   * @param {number} now
   * @param {number} blindMs How long it may have waited for the page, which is not the link's fault.
   */
  observe(tick, tickMs, now, blindMs) {
    if (this.#last) {
      const expectedAt = this.#last.arrivedAt + ((tick - this.#last.tick) | 0) * tickMs;
      const lateMs = now - blindMs - expectedAt;
      if (lateMs >= STALL_MS_MIN) {
        this.totalMs += lateMs;
        this.#recent.push({ packet: this.#packets, ms: lateMs });
      }
    }
    if (++this.#packets - this.#recent[0]?.packet > RECENT_PACKETS) this.#recent.shift();
    this.#last = { tick, arrivedAt: now };
  }

  /** The next packet may be another server's. */
  forgetTicks() {
    this.#last = null;
  }
}
