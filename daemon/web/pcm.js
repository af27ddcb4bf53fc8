/** An audio worklet that turns the microphone into blocks of PCM16, and such blocks into sound. */

const BLOCK = 320;
const FULL_SCALE = 32_768;
/** Blocks that are gathered before playing, so that a late one is not heard. */
const CUSHION = 2;

class Pcm extends AudioWorkletProcessor {
  heard = new Int16Array(BLOCK);
  filled = 0;
  /** @type {Int16Array[]} */
  queue = [];
  played = 0;
  isPlaying = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      const block = new Int16Array(data);
      // A backlog is worked off during silences.
      if (this.queue.length <= 2 * CUSHION || block.some(Boolean)) this.queue.push(block);
      this.isPlaying ||= this.queue.length >= CUSHION;
    };
  }

  /** @param {Float32Array[][]} inputs @param {Float32Array[][]} outputs @returns {boolean} */
  process([[input]], [[output]]) {
    for (const sample of input ?? []) {
      this.heard[this.filled++] = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, sample * FULL_SCALE));
      if (this.filled < BLOCK) continue;
      this.port.postMessage(this.heard.buffer.slice(0));
      this.filled = 0;
    }
    for (let at = 0; at < output.length && this.isPlaying; at++) {
      output[at] = this.queue[0][this.played++] / FULL_SCALE;
      if (this.played < this.queue[0].length) continue;
      this.queue.shift();
      this.played = 0;
      this.isPlaying = this.queue.length > 0;
    }
    return true;
  }
}

registerProcessor("pcm", Pcm);
