export const pause = millis => new Promise(resolve => setTimeout(resolve, millis));
