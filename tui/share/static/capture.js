// An audio worklet that posts the microphone's sound as 16-bit samples.

const PIECE_SECONDS = 0.08;

class Capture extends AudioWorkletProcessor {
  samples = new Int16Array(Math.round(sampleRate * PIECE_SECONDS));
  filled = 0;

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const sample of inputs[0][0] ?? []) {
      this.samples[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.filled === this.samples.length) {
        this.port.postMessage(this.samples.buffer);
        this.filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("capture", Capture);
