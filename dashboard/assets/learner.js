// Be the learner as a Streamlit component. It sends each attempt to Python, which puts it in the link.
import { challengeBoard } from "./challenge.js";
import { component, reporter } from "./component.js";
import { echoes } from "./pad.js";

export default component("pu-sketch pu-challenge", (root) => {
  const [send, echo] = [reporter(), echoes()];
  let attempt, streamlit;
  const show = challengeBoard(root, (changed) => {
    echo.note((attempt = changed));
    send(streamlit, attempt);
  });

  return (data, args) => {
    streamlit = args;
    if (echo.isNews(data.attempt)) attempt = data.attempt;
    show(data.challenge, attempt);
  };
});
