import { createTheme } from "@mui/material";

export const BRAND_BLUE = "#0d47a1";

const PALETTES = {
  light: { primary: { main: BRAND_BLUE }, error: { main: "#b71c1c" }, background: { default: "#f5f7fa" } },
  dark: { primary: { main: "#90caf9" }, error: { main: "#ff8a80" }, background: { paper: "#1e1e1e" } },
};

/** Reaches 3:1 on the backgrounds of both modes, which MUI's own borders and tracks do not. */
const CONTROL_GREY = "#808080";

/** MUI's own sign of focus is a faint ripple. */
const focusRing = ({ theme }) => ({
  "&.Mui-focusVisible": { outline: `2px solid ${theme.palette.text.primary}`, outlineOffset: -2 },
});

export const themeFor = (mode) =>
  createTheme({
    palette: { mode, ...PALETTES[mode] },
    typography: {
      fontFamily: "system-ui, sans-serif",
      h1: { fontSize: "2rem", fontWeight: 500 },
      h2: { fontSize: "1.25rem", fontWeight: 500 },
      button: { textTransform: "none" },
    },
    components: {
      MuiButtonBase: { styleOverrides: { root: focusRing } },
      MuiButton: { styleOverrides: { contained: { "&.Mui-focusVisible": { outlineOffset: 2 } } } },
      MuiSlider: { styleOverrides: { thumb: focusRing } },
      MuiOutlinedInput: { styleOverrides: { notchedOutline: { borderColor: CONTROL_GREY } } },
      // In dark mode MUI lays a gradient over paper, on which axe-core cannot measure contrast.
      MuiPaper: { styleOverrides: { root: { backgroundImage: "none" } } },
      MuiSwitch: { styleOverrides: { track: { backgroundColor: CONTROL_GREY, opacity: 1 } } },
    },
  });
