export default {
  framework: "@storybook/react-vite",
  stories: ["../stories/*.stories.jsx"],
  core: { disableTelemetry: true, disableWhatsNewNotifications: true },
  // No test needs tables of props or compressed sizes, and both slow the build.
  typescript: { reactDocgen: false },
  viteFinal: (config) => ({ ...config, build: { ...config.build, reportCompressedSize: false } }),
};
