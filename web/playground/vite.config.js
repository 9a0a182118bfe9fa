export default {
  // The files then work from any folder of any server.
  base: "./",
  // Most of the one script is the code editor.
  build: { target: "es2023", chunkSizeWarningLimit: 1000 },
  preview: { host: "127.0.0.1", port: 8000 },
};
