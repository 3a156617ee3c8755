// Weighted majority with an adapter: mwu verify wm -- node majority.js

function answer({ n, beta, advice, outcomes, lazy }) {
  const penalties = new Array(n).fill(0);
  const predictions = advice.map((votes, day) => {
    const fewest = Math.min(...penalties); // the shift keeps the largest weight at 1
    const sides = [0, 0];
    votes.forEach((vote, expert) => {
      sides[vote] += beta ** (penalties[expert] - fewest);
    });
    const prediction = sides[1] >= sides[0] ? 1 : 0;
    if (!lazy || prediction !== outcomes[day]) {
      votes.forEach((vote, expert) => {
        if (vote !== outcomes[day]) penalties[expert] += 1;
      });
    }
    return prediction;
  });
  return { predictions };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)))));
