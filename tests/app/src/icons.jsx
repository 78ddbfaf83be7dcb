import { SvgIcon } from "@mui/material";

const outlined = (path) =>
  function Icon(props) {
    return (
      <SvgIcon {...props}>
        <path d={path} fill="none" stroke="currentColor" strokeWidth="2" strokeLinecap="round" strokeLinejoin="round" />
      </SvgIcon>
    );
  };

const STAR = "M12 3l2.6 6.2 6.4.6-4.9 4.4 1.5 6.6-5.6-3.5-5.6 3.5 1.5-6.6L3 9.8l6.4-.6z";

export const AccountIcon = outlined("M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c0-8 16-8 16 0");
export const ChevronIcon = outlined("M6 9l6 6 6-6");
export const ExitIcon = outlined("M10 4H4v16h6M10 12h11M17 8l4 4-4 4");
export const InfoIcon = outlined("M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5M12 8v.01");
export const MoonIcon = outlined("M10 4a8 8 0 1 0 10 10A8 8 0 0 1 10 4z");
export const SettingsIcon = outlined("M4 7h16M4 17h16M9 4v6M15 14v6");
export const StarIcon = outlined(STAR);
export const FilledStarIcon = () => (
  <SvgIcon>
    <path d={STAR} />
  </SvgIcon>
);
